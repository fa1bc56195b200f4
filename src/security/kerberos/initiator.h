#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "security/kerberos/qop.h"

// The client's side of Kerberos. Every failure throws an Error of kind kDenied, also that of a KDC
// which is down: another gateway would do no better.
namespace foxtail::security::kerberos {

// Who the client is. With no keytab, that is whoever has run kinit.
struct Login {
  std::string principal;
  std::filesystem::path keytab;
  std::string ticket_cache;                          // Empty for the usual one.
  Duration kdc_patience = std::chrono::seconds(10);  // For all that one ticket takes.
};

// One SASL GSSAPI negotiation, in which the server must prove itself, and then its security layer.
// For one thread at a time.
class SaslClient {
 public:
  virtual ~SaslClient() = default;

  // Takes the server's challenge, which is empty at first, and returns the response.
  [[nodiscard]] virtual std::string Step(std::string_view challenge) = 0;
  [[nodiscard]] virtual bool complete() const = 0;

  // These need complete(), and are as SaslExchange's.
  [[nodiscard]] virtual bool wraps() const = 0;
  [[nodiscard]] virtual std::size_t max_plain_bytes() const = 0;
  [[nodiscard]] virtual std::string Wrap(std::string_view plain) = 0;
  [[nodiscard]] virtual std::string Unwrap(std::string_view wrapped) = 0;
};

// Gets tickets for the principal `service`, in which _HOST stands for the host that is called.
// Those from a keytab stay in memory, and are replaced as they run out. For one thread at a time.
class Initiator {
 public:
  // Calls nobody yet.
  Initiator(Login login, std::string service);

  // It takes the strongest layer that is both offered and `allowed`.
  [[nodiscard]] std::unique_ptr<SaslClient> BeginSasl(const std::string& host,
                                                      QopSet allowed) const;
  // For one `Authorization: Negotiate`; not yet in base64.
  [[nodiscard]] std::string SpnegoToken(const std::string& host) const;

 private:
  class Tickets;

  std::shared_ptr<Tickets> tickets_;
};

}  // namespace foxtail::security::kerberos
