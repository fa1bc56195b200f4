#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "security/kerberos/initiator.h"

// How the clients say who they are over HTTP, and how they learn that they are not believed.
namespace foxtail::protocols {

// The server does not take the credentials. Sending them again would only count against the user.
class LoginRefused : public Error {
 public:
  explicit LoginRefused(const std::string& message) : Error(ErrorKind::kDenied, message) {}
};

// Gives the value of Authorization for one request to a host. It throws Error, as do these.
using Authorizer = std::function<std::string(const std::string& host)>;

[[nodiscard]] Authorizer Basic(const std::string& user, const std::string& password);
[[nodiscard]] Authorizer Bearer(std::string_view token);
[[nodiscard]] Authorizer Negotiate(security::kerberos::Initiator initiator);

// Throws the Error that a response stands for, with the server's message: LoginRefused for 401.
[[noreturn]] void ThrowHttpFailure(int status, const std::string& body);

}  // namespace foxtail::protocols
