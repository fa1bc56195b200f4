#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Thrift's framing of SASL, and the PLAIN mechanism (RFC 4616). Parsers return none while their
// input is incomplete, throw Error if it is malformed, and return views into it.
namespace foxtail::protocols {

enum class SaslStatus : std::uint8_t { kStart = 1, kOk = 2, kBad = 3, kError = 4, kComplete = 5 };

inline constexpr std::size_t kSaslHeaderBytes = 5;
inline constexpr std::size_t kMaxSaslPayloadBytes = std::size_t{1} << 16;

// One step of the negotiation: a status byte, a 4-byte length and a payload.
struct SaslMessage {
  SaslStatus status;
  std::string_view payload;

  [[nodiscard]] std::size_t wire_size() const { return kSaslHeaderBytes + payload.size(); }
  [[nodiscard]] std::string Encode() const;
};

[[nodiscard]] std::optional<SaslMessage> ParseSaslMessage(std::string_view bytes);

// After the negotiation, data travels behind a 4-byte length. Returns the first frame's payload.
inline constexpr std::size_t kFrameHeaderBytes = 4;
[[nodiscard]] std::optional<std::string_view> ParseFrame(std::string_view bytes,
                                                         std::size_t max_bytes);

struct PlainCredentials {
  std::string user;
  std::string password;

  // An identity to act for, which may precede the user, is ignored, as HiveServer2 ignores it.
  static PlainCredentials Parse(std::string_view payload);
  [[nodiscard]] std::string Encode() const;
};

}  // namespace foxtail::protocols
