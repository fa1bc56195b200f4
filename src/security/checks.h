#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a mechanism gives to the Authenticator. All are thread-safe and may block, for a bounded
// time. A refusal is an Error of kind kDenied, whose message is for the audit log and holds no
// secret. A source that cannot be asked throws kUnavailable, whose message the client sees too.
namespace foxtail::security {

class PasswordCheck {
 public:
  virtual ~PasswordCheck() = default;
  // Returns the user's name in its one true spelling.
  [[nodiscard]] virtual std::string Check(std::string_view user, std::string_view password) = 0;
};

class TokenCheck {
 public:
  virtual ~TokenCheck() = default;
  // Returns the user's name.
  [[nodiscard]] virtual std::string Check(std::string_view token) = 0;
};

class GroupSource {
 public:
  virtual ~GroupSource() = default;
  // In a stable order, and empty for an unknown user.
  [[nodiscard]] virtual std::vector<std::string> GroupsOf(const std::string& user) = 0;
};

}  // namespace foxtail::security
