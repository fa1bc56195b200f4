#include "security/kerberos/sasl_layer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace foxtail::security::kerberos {
namespace {

// A peer that asks for less would have the other send little but headers.
constexpr std::size_t kMinFrameBytes = 1024;

std::string Checked(gss::Context& context, std::string_view wrapped, bool must_be_encrypted) {
  try {
    return context.Unwrap(wrapped, must_be_encrypted);
  } catch (const Error& error) {
    throw Error(ErrorKind::kDenied,
                fmt::format("A message has failed Kerberos's check: {}", error.what()));
  }
}

}  // namespace

LayerTerms LayerTerms::Read(gss::Context& context, std::string_view message) {
  const std::string plain = Checked(context, message, false);
  if (plain.size() < 4) throw Error(ErrorKind::kDenied, "A SASL GSSAPI message is cut short");
  const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(plain[at]); };
  return {.layers = {byte(0)},
          .max_frame_bytes = std::size_t{byte(1)} << 16 | std::size_t{byte(2)} << 8 | byte(3),
          .acting_for = plain.substr(4)};
}

std::string LayerTerms::Write(gss::Context& context) const {
  const std::size_t size = layers.bits == QopSet::kAuth ? 0 : max_frame_bytes;
  const std::string head{static_cast<char>(layers.bits), static_cast<char>(size >> 16),
                         static_cast<char>(size >> 8), static_cast<char>(size)};
  return context.Wrap(head + acting_for, false);
}

SaslLayer::SaslLayer(gss::Context context, std::uint8_t qop, std::size_t peers_max_frame_bytes)
    : context_(std::move(context)), qop_(qop) {
  if (wraps() && peers_max_frame_bytes != LayerTerms::kAnySize) {
    max_plain_bytes_ =
        context_.MaxPlainBytes(std::max(peers_max_frame_bytes, kMinFrameBytes), encrypts());
  }
}

std::string SaslLayer::Wrap(std::string_view plain) { return context_.Wrap(plain, encrypts()); }

std::string SaslLayer::Unwrap(std::string_view wrapped) {
  return Checked(context_, wrapped, encrypts());
}

}  // namespace foxtail::security::kerberos
