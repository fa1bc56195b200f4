#include "frontends/rest/console/cookie.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontends/rest/console/settings.h"
#include "frontends/sign_in.h"

namespace foxtail::frontends::rest::console {
namespace {

using std::chrono::seconds;
using std::chrono::system_clock;

constexpr std::string_view kName = "foxtail_console";

void Set(http::Exchange& exchange, std::string_view value, seconds life) {
  exchange.AddHeader(
      "Set-Cookie",
      fmt::format("{}={}; Max-Age={}; Path=/api/v1; HttpOnly; SameSite=Strict{}", kName, value,
                  life.count(), exchange.encrypted() ? "; Secure" : ""));
}

}  // namespace

// The key differs with authentication, or a name that was taken on trust would still pass once that
// is turned on. The cookies have no age: each is dated at its expiry.
LoginCookie::LoginCookie(security::Authenticator& authenticator, const Settings& settings,
                         const std::string& cluster_secret)
    : authenticator_(authenticator),
      life_(std::max<Duration>(kLoginTimeout.Get(settings), seconds(1))),
      cookies_(cluster_secret + (authenticator.required() ? " console" : " trusting console"),
               seconds::zero()) {}

void LoginCookie::Give(http::Exchange& exchange, const security::Origin& origin,
                       const std::string& login, std::optional<Time> until) const {
  const Time now = system_clock::now();
  const Time expiry = std::min<Time>(now + life_, until.value_or(Time::max()));
  if (expiry <= now) throw security::Unauthenticated("the token has expired");
  Set(exchange, cookies_.Issue(login, origin.address, expiry),
      std::chrono::ceil<seconds>(expiry - now));
}

void LoginCookie::Withdraw(http::Exchange& exchange) { Set(exchange, "", seconds::zero()); }

std::string LoginCookie::Check(http::Exchange& exchange, const security::Origin& origin) const {
  const std::string_view cookie = CookieOf(exchange.request(), kName);
  if (cookie.empty()) throw security::Unauthenticated("nobody is signed in to the console");
  try {
    return cookies_.Check(cookie, origin.address, system_clock::now());
  } catch (const Error& error) {
    Withdraw(exchange);  // Or a page that polls would use up its address's failures.
    authenticator_.Refuse(origin, "COOKIE", error.what());
  }
}

}  // namespace foxtail::frontends::rest::console
