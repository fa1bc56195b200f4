#include "security/jwt/token.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "base/error.h"
#include "security/jwt/algorithm.h"
#include "security/jwt/base64url.h"
#include "security/user_name.h"

namespace foxtail::security::jwt {
namespace {

// Values are never copied or printed: those recurse, while parsing and freeing do not.
using nlohmann::json;

[[noreturn]] void Deny(const std::string& why) { throw Error(ErrorKind::kDenied, why); }

std::string Decode(std::string_view part) {
  std::optional<std::string> bytes = DecodeBase64Url(part);
  if (!bytes) Deny("The token is not base64url");
  return std::move(*bytes);
}

json ParseObject(std::string_view text, std::string_view part) {
  json object = json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!object.is_object()) Deny(fmt::format("The {} of the token is not a JSON object", part));
  return object;
}

// Empty if there is none.
std::string TextOf(const json& object, const std::string& name) {
  const auto member = object.find(name);
  if (member == object.end()) return "";
  if (!member->is_string()) Deny(fmt::format("The {} of the token is not text", name));
  return member->get<std::string>();
}

std::optional<double> SecondsOf(const json& claims, const char* name) {
  const auto member = claims.find(name);
  if (member == claims.end()) return std::nullopt;
  if (!member->is_number()) Deny(fmt::format("The {} of the token is not a number", name));
  return member->get<double>();
}

bool IsFor(const json& claims, const std::vector<std::string>& audiences) {
  const auto is_ours = [&](const json& each) {
    return each.is_string() && std::ranges::count(audiences, each.get<std::string>()) > 0;
  };
  const auto audience = claims.find("aud");
  if (audience == claims.end()) return false;
  return audience->is_array() ? std::ranges::any_of(*audience, is_ours) : is_ours(*audience);
}

}  // namespace

Token ParseToken(std::string_view text) {
  if (text.size() > kMaxTokenBytes) {
    Deny(fmt::format("The token is longer than {} bytes", kMaxTokenBytes));
  }
  if (std::ranges::count(text, '.') != 2) Deny("The token is not a signed JWT");
  const std::size_t first_dot = text.find('.');
  const std::size_t last_dot = text.rfind('.');
  const json header = ParseObject(Decode(text.substr(0, first_dot)), "header");
  if (header.contains("crit")) Deny("The token needs an extension, in crit");
  Token token{.algorithm = TextOf(header, "alg"),
              .key_id = TextOf(header, "kid"),
              .signed_text = std::string(text.substr(0, last_dot)),
              .signature = Decode(text.substr(last_dot + 1)),
              .claims = Decode(text.substr(first_dot + 1, last_dot - first_dot - 1))};
  if (std::ranges::count(kAlgorithms, token.algorithm, &Algorithm::name) == 0) {
    Deny("The alg of the token is not one of RSA, ECDSA or EdDSA");
  }
  return token;
}

std::string CheckClaims(std::string_view claims, const ClaimRules& rules,
                        std::chrono::system_clock::time_point now) {
  using Seconds = std::chrono::duration<double>;
  const json object = ParseObject(claims, "payload");
  if (TextOf(object, "iss") != rules.issuer) Deny("The token is from another issuer");
  if (!IsFor(object, rules.audiences)) Deny("The token is for another audience");

  const double seconds = Seconds(now.time_since_epoch()).count();
  const double skew = Seconds(rules.skew).count();
  const std::optional<double> expiry = SecondsOf(object, "exp");
  if (!expiry) Deny("The token has no exp");
  if (seconds >= *expiry + skew) Deny("The token has expired");
  if (const auto start = SecondsOf(object, "nbf"); start && seconds < *start - skew) {
    Deny("The token is not valid yet");
  }

  std::string user = TextOf(object, rules.user_claim);
  if (!IsUserName(user))
    Deny(fmt::format("The {} of the token is not {}", rules.user_claim, kUserNameRule));
  return user;
}

}  // namespace foxtail::security::jwt
