#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace foxtail::frontends::hive {

// Turns the bytes that a client sends into the steps of a sign-in and whole Thrift calls. The first
// byte tells SASL (a status from 1 to 5) from bare Thrift (0x80). After SASL, each frame holds one
// call, as every client sends it; under a security layer a call may take several. Does no I/O.
class InboundDecoder {
 public:
  enum class Stage : std::uint8_t { kUndecided, kSaslStart, kSaslResponses, kFramed, kBare };
  using Unwrap = std::function<std::string(std::string_view)>;

  // Its views last until the input changes, or the next Decode().
  struct Step {
    std::size_t consumed = 0;  // 0 if more input is needed.
    std::optional<std::string_view> mechanism;
    std::optional<std::string_view> response;
    std::string_view call;
  };

  explicit InboundDecoder(std::size_t max_call_bytes) : max_call_bytes_(max_call_bytes) {}

  // Throws Error on anything malformed or too large, after which the stream cannot be trusted.
  [[nodiscard]] Step Decode(std::string_view input);

  // The latest response was the last. Frames follow, which `unwrap` opens unless it is null.
  void EndSasl(Unwrap unwrap = nullptr);

  [[nodiscard]] Stage stage() const { return stage_; }

 private:
  [[nodiscard]] Step DecodeSasl(std::string_view input);
  [[nodiscard]] Step DecodeFrame(std::string_view input);

  std::size_t max_call_bytes_;
  Stage stage_ = Stage::kUndecided;
  Unwrap unwrap_;
  std::string unwrapped_;
  bool unwrapped_is_served_ = false;
};

}  // namespace foxtail::frontends::hive
