#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "base/settings/setting.h"

// The server's side of Kerberos. Credentials that are wrong, expired or replayed throw an Error of
// kind kDenied, which may be shown to the client. No call needs the KDC.
namespace foxtail::security::kerberos {

// One SASL GSSAPI negotiation (RFC 4752), and then its security layer. For one thread at a time.
class SaslExchange {
 public:
  virtual ~SaslExchange() = default;

  // Takes the client's message, and returns the next challenge; that is empty once complete().
  [[nodiscard]] virtual std::string Step(std::string_view response) = 0;
  [[nodiscard]] virtual bool complete() const = 0;

  // These need complete().
  [[nodiscard]] virtual const std::string& principal() const = 0;
  [[nodiscard]] virtual const std::string& user() const = 0;
  // Whether auth-int or auth-conf was chosen, so that each frame's payload must be wrapped.
  [[nodiscard]] virtual bool wraps() const = 0;
  // The most that the client takes in one frame. A longer reply goes in several.
  [[nodiscard]] virtual std::size_t max_plain_bytes() const = 0;
  [[nodiscard]] virtual std::string Wrap(std::string_view plain) = 0;
  [[nodiscard]] virtual std::string Unwrap(std::string_view wrapped) = 0;
};

struct Negotiated {
  std::string principal;
  std::string user;
  std::string reply;  // For the client to check the server by. May be empty.
};

// Thread-safe.
class Acceptor {
 public:
  virtual ~Acceptor() = default;

  [[nodiscard]] virtual std::unique_ptr<SaslExchange> BeginSasl() const = 0;
  // `token` is that of `Authorization: Negotiate`, decoded. Its ticket may be for either of the
  // gateway's principals, since JDBC drivers use that of the binary transport over HTTP too.
  [[nodiscard]] virtual Negotiated AcceptSpnego(std::string_view token) const = 0;
};

// Throws Error if the settings or the keytab are unusable.
[[nodiscard]] std::unique_ptr<Acceptor> MakeAcceptor(const Settings& settings);

}  // namespace foxtail::security::kerberos
