#pragma once

#include <string>
#include <string_view>

#include "base/http/server.h"
#include "security/authenticator.h"

// Signing in by HTTP's headers, which gRPC has too. Failures throw as the Authenticator's do.
namespace foxtail::frontends {

struct SignedIn {
  std::string login;
  std::string scheme;  // In lower case.
  std::string reply;   // For WWW-Authenticate, if the client is to check the server.
};

// Empty if the request has none of that name.
[[nodiscard]] std::string_view CookieOf(const http::Incoming& request, std::string_view name);

// By Basic, Bearer or Negotiate. `authorization` is the header's value, or empty.
[[nodiscard]] SignedIn SignInByHeader(security::Authenticator& authenticator,
                                      const security::Origin& origin,
                                      std::string_view authorization);

// The same for one HTTP listener. Thread-safe.
class HttpSignIn {
 public:
  // `authenticator` must outlive this.
  HttpSignIn(security::Authenticator& authenticator, const Settings& settings,
             std::string frontend);

  [[nodiscard]] security::Origin OriginOf(http::Exchange& exchange) const;

  // These return the login, and add the headers that belong in the answer, or in a 401. The second
  // also takes and gives HiveServer2's cookie.
  [[nodiscard]] std::string ByHeader(http::Exchange& exchange) const;
  [[nodiscard]] std::string ByHeaderOrCookie(http::Exchange& exchange) const;

 private:
  [[nodiscard]] SignedIn SignIn(http::Exchange& exchange, std::string_view cookie) const;

  security::Authenticator& authenticator_;
  const std::string frontend_;
  const std::string address_header_;
};

// The status that tells a client of `thrown`.
[[nodiscard]] int HttpStatusOf(const std::exception& thrown);

}  // namespace foxtail::frontends
