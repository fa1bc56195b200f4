#include "security/jwt/verifier.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/error.h"
#include "security/jwt/key_cache.h"
#include "security/jwt/settings.h"
#include "security/jwt/token.h"

namespace foxtail::security::jwt {
namespace {

template <typename T>
void RequireSet(const Setting<T>& setting, const Settings& settings) {
  if (setting.Get(settings).empty()) {
    throw Error(ErrorKind::kInvalidInput, fmt::format("JWT needs {}", setting.key()));
  }
}

KeyCache::Intervals ReadIntervals(const Settings& settings) {
  const KeyCache::Intervals intervals{.refresh = kRefreshInterval.Get(settings),
                                      .retry = kRetryInterval.Get(settings),
                                      .max_age = kMaxAge.Get(settings)};
  if (intervals.retry == Duration::zero() || intervals.retry > intervals.refresh ||
      intervals.refresh > intervals.max_age) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("Expected 0 < {} <= {} <= {}", kRetryInterval.key(),
                            kRefreshInterval.key(), kMaxAge.key()));
  }
  return intervals;
}

class Verifier final : public TokenCheck {
 public:
  Verifier(const Settings& settings, const std::filesystem::path& conf, const Clock& clock)
      : rules_{.issuer = kIssuer.Get(settings),
               .audiences = kAudience.Get(settings),
               .user_claim = kUserClaim.Get(settings),
               .skew = kClockSkew.Get(settings)},
        keys_(MakeKeySource(settings, conf), ReadIntervals(settings), clock) {}

  std::string Check(std::string_view text) override {
    const Token token = ParseToken(text);
    const std::vector<Key> keys = keys_.KeysFor(token);
    if (keys.empty()) {
      throw Error(ErrorKind::kDenied, "The issuer has no key for the kid and alg of the token");
    }
    const auto signed_it = [&](const Key& key) {
      return key.Verifies(token.algorithm, token.signed_text, token.signature);
    };
    if (std::ranges::none_of(keys, signed_it)) {
      throw Error(ErrorKind::kDenied, "The signature of the token is wrong");
    }
    return CheckClaims(token.claims, rules_, std::chrono::system_clock::now());
  }

 private:
  const ClaimRules rules_;
  KeyCache keys_;
};

}  // namespace

std::unique_ptr<TokenCheck> MakeCheck(const Settings& settings, const std::filesystem::path& conf,
                                      const Clock& clock) {
  RequireSet(kJwks, settings);
  RequireSet(kIssuer, settings);
  RequireSet(kAudience, settings);
  return std::make_unique<Verifier>(settings, conf, clock);
}

}  // namespace foxtail::security::jwt
