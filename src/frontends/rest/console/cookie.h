#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "base/http/server.h"
#include "security/authenticator.h"
#include "security/cookies.h"

namespace foxtail::frontends::rest::console {

// As the audit log names it.
inline constexpr const char* kFrontend = "console";

// The console sends this with every request. Another site's page cannot without the consent that
// CORS asks for, which the gateway never gives. So only such a request is judged by its cookie.
inline constexpr const char* kHeader = "X-Foxtail-Console";

[[nodiscard]] inline bool IsFromConsole(const http::Incoming& request) {
  return !request.Header(kHeader).empty();
}

// A browser's sign-in, which every gateway of the cluster accepts from the same address until it
// expires. Thread-safe.
class LoginCookie {
 public:
  using Time = security::Cookies::Time;

  // `authenticator` must outlive this.
  LoginCookie(security::Authenticator& authenticator, const Settings& settings,
              const std::string& cluster_secret);

  // These two add a header to the answer. `until` may only shorten the cookie's life.
  void Give(http::Exchange& exchange, const security::Origin& origin, const std::string& login,
            std::optional<Time> until) const;
  static void Withdraw(http::Exchange& exchange);

  // Returns the login, or throws as the Authenticator does. A 401 for that has no challenge, so the
  // browser opens no dialog of its own.
  [[nodiscard]] std::string Check(http::Exchange& exchange, const security::Origin& origin) const;

 private:
  security::Authenticator& authenticator_;
  const Duration life_;
  const security::Cookies cookies_;
};

}  // namespace foxtail::frontends::rest::console
