#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "security/authenticator.h"

namespace foxtail::frontends::hive {

// One connection's SASL negotiation, by PLAIN or GSSAPI. Failures throw as the Authenticator's do.
class SaslSignIn {
 public:
  // `authenticator` must outlive this.
  SaslSignIn(security::Authenticator& authenticator, std::string address);

  void Start(std::string_view mechanism);
  // Takes the client's next message, and returns the one to send.
  [[nodiscard]] std::string Answer(std::string_view response);
  // For a client that skips SASL. Throws if authentication is required.
  void Skip();

  // Once it is complete.
  [[nodiscard]] const std::optional<std::string>& login() const { return login_; }
  // Null unless it is complete, and frames are to be wrapped.
  [[nodiscard]] security::kerberos::SaslExchange* layer() const;

 private:
  [[nodiscard]] std::string Offer() const;

  security::Authenticator& authenticator_;
  const security::Origin origin_;
  std::unique_ptr<security::kerberos::SaslExchange> gssapi_;
  std::optional<std::string> login_;
};

}  // namespace foxtail::frontends::hive
