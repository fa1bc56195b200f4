#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace foxtail::frontends::hive {

// Turns the bytes that a client sends into a sign-in and whole Thrift calls. The first byte tells
// SASL (a status from 1 to 5) from bare Thrift (0x80). After SASL, each frame holds one
// call, as every client sends it. Does no I/O.
class InboundDecoder {
 public:
  enum class Stage : std::uint8_t { kUndecided, kSaslStart, kSaslCredentials, kFramed, kBare };

  struct Step {
    std::size_t consumed = 0;         // 0 if more input is needed.
    std::optional<std::string> user;  // SASL PLAIN has just completed.
    std::string_view call;            // Points into the input.
  };

  explicit InboundDecoder(std::size_t max_call_bytes) : max_call_bytes_(max_call_bytes) {}

  // Throws Error on anything malformed or too large, after which the stream cannot be trusted.
  [[nodiscard]] Step Decode(std::string_view input);

  [[nodiscard]] Stage stage() const { return stage_; }

 private:
  [[nodiscard]] Step DecodeSasl(std::string_view input);
  [[nodiscard]] Step DecodeFrame(std::string_view input) const;

  std::size_t max_call_bytes_;
  Stage stage_ = Stage::kUndecided;
};

}  // namespace foxtail::frontends::hive
