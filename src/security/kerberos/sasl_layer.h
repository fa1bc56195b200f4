#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "security/kerberos/gss.h"
#include "security/kerberos/qop.h"

// What both ends of SASL GSSAPI (RFC 4752) do once their context is established. Failures throw an
// Error of kind kDenied.
namespace foxtail::security::kerberos {

// The server's offer, or the client's choice from it.
struct LayerTerms {
  // The most that can be said. It is taken to mean that there is no limit.
  static constexpr std::size_t kAnySize = 0xFFFFFF;

  [[nodiscard]] static LayerTerms Read(gss::Context& context, std::string_view message);
  [[nodiscard]] std::string Write(gss::Context& context) const;

  QopSet layers;
  std::size_t max_frame_bytes = kAnySize;  // That the sender takes.
  std::string acting_for;                  // Only in a choice.
};

// Protects the messages that follow. For one thread at a time.
class SaslLayer {
 public:
  // `qop` is one of QopSet's bits.
  SaslLayer(gss::Context context, std::uint8_t qop, std::size_t peers_max_frame_bytes);

  [[nodiscard]] bool wraps() const { return qop_ != QopSet::kAuth; }
  [[nodiscard]] std::size_t max_plain_bytes() const { return max_plain_bytes_; }
  [[nodiscard]] std::string Wrap(std::string_view plain);
  [[nodiscard]] std::string Unwrap(std::string_view wrapped);

 private:
  [[nodiscard]] bool encrypts() const { return qop_ == QopSet::kConfidentiality; }

  gss::Context context_;
  std::uint8_t qop_;
  std::size_t max_plain_bytes_ = std::size_t{1} << 30;
};

}  // namespace foxtail::security::kerberos
