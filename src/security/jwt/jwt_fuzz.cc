#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/error.h"
#include "security/jwt/base64url.h"
#include "security/jwt/key_set.h"
#include "security/jwt/token.h"
#include "security/user_name.h"

namespace {

namespace jwt = foxtail::security::jwt;

void Require(bool holds) {
  if (!holds) std::abort();
}

template <typename Function>
void FailsOnlyWith(foxtail::ErrorKind kind, const Function& function) {
  try {
    function();
  } catch (const foxtail::Error& error) {
    Require(error.kind() == kind);
  }
}

}  // namespace

// The input is tried as a token, as its header, as its claims and as a JWKS.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string encoded = jwt::EncodeBase64Url(input);
  Require(jwt::DecodeBase64Url(encoded) == input);

  for (const std::string& text : {std::string(input), encoded + ".e30.AA"}) {
    FailsOnlyWith(foxtail::ErrorKind::kDenied, [&] {
      const jwt::Token token = jwt::ParseToken(text);
      Require(token.signed_text + "." + jwt::EncodeBase64Url(token.signature) == text);
    });
  }
  FailsOnlyWith(foxtail::ErrorKind::kDenied, [&] {
    const jwt::ClaimRules rules{.issuer = "idp", .audiences = {"foxtail"}, .user_claim = "sub"};
    Require(foxtail::security::IsUserName(jwt::CheckClaims(input, rules, {})));
  });
  FailsOnlyWith(foxtail::ErrorKind::kInvalidInput, [&] {
    const jwt::KeySet set = jwt::ParseKeySet(input);
    for (const jwt::Key& key : set.keys) {
      for (const jwt::Algorithm& algorithm : jwt::kAlgorithms) {
        Require(!key.Verifies(algorithm.name, "text", input.substr(0, 64)));
      }
    }
  });
  return 0;
}
