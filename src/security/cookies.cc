#include "security/cookies.h"

#include <fmt/format.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/hex.h"
#include "base/signing.h"
#include "base/text.h"

// A cookie is VERSION.USER.ISSUED.SIGNATURE, with the user in hexadecimal.
namespace foxtail::security {

Cookies::Cookies(const std::string& cluster_secret, std::chrono::seconds max_age)
    : secret_(Sign(cluster_secret, "cookies")), max_age_(max_age) {}

std::string Cookies::Issue(const std::string& user, const std::string& address, Time now) const {
  const std::string claim = fmt::format("1.{}.{}", ToHex(user), EpochMillis(now));
  return claim + '.' + Sign(secret_, address + ' ' + claim);
}

std::string Cookies::Check(std::string_view cookie, const std::string& address, Time now) const {
  const std::string claim(cookie.substr(0, cookie.rfind('.')));
  if (!SecretsEqual(cookie, claim + '.' + Sign(secret_, address + ' ' + claim))) {
    throw Error(ErrorKind::kDenied, "No gateway gave this cookie to this address");
  }
  const std::vector<std::string> parts = SplitList(claim, '.');
  if (Duration(EpochMillis(now) - std::stoll(parts.at(2))) >= max_age_) {
    throw Error(ErrorKind::kDenied, "The cookie has expired");
  }
  return FromHex(parts.at(1)).value();
}

}  // namespace foxtail::security
