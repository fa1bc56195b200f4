#include "protocols/sasl.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "protocols/big_endian.h"

namespace foxtail::protocols {

std::string SaslMessage::Encode() const {
  return static_cast<char>(status) + FrameHeader(payload.size()) + std::string(payload);
}

std::optional<SaslMessage> ParseSaslMessage(std::string_view bytes) {
  if (bytes.empty()) return std::nullopt;
  const auto status = static_cast<SaslStatus>(bytes.front());
  if (status < SaslStatus::kStart || status > SaslStatus::kComplete) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("0x{:02x} is not a SASL status", static_cast<unsigned>(status)));
  }
  const auto payload = ParseFrame(bytes.substr(1), kMaxSaslPayloadBytes);
  if (!payload) return std::nullopt;
  return SaslMessage{.status = status, .payload = *payload};
}

std::optional<std::string_view> ParseFrame(std::string_view bytes, std::size_t max_bytes) {
  if (bytes.size() < kFrameHeaderBytes) return std::nullopt;
  const std::size_t size = LoadBigEndian<std::uint32_t>(&bytes.front());
  if (size > max_bytes) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("A frame of {} bytes exceeds the limit of {} bytes", size, max_bytes));
  }
  if (bytes.size() - kFrameHeaderBytes < size) return std::nullopt;
  return bytes.substr(kFrameHeaderBytes, size);
}

PlainCredentials PlainCredentials::Parse(std::string_view payload) {
  if (std::ranges::count(payload, '\0') != 2) {
    throw Error(ErrorKind::kInvalidInput,
                "Malformed SASL PLAIN message: expected NUL, user, NUL, password");
  }
  const std::size_t user = payload.find('\0') + 1;
  const std::size_t password = payload.rfind('\0') + 1;
  return {.user = std::string(payload.substr(user, password - 1 - user)),
          .password = std::string(payload.substr(password))};
}

std::string PlainCredentials::Encode() const { return '\0' + user + '\0' + password; }

}  // namespace foxtail::protocols
