#include "frontends/hive/inbound.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "protocols/sasl.h"
#include "protocols/thrift_message.h"

namespace foxtail::frontends::hive {
namespace {

using protocols::SaslStatus;

[[noreturn]] void Reject(const std::string& why) { throw Error(ErrorKind::kInvalidInput, why); }

InboundDecoder::Stage StageFor(unsigned char first_byte) {
  constexpr unsigned char kThrift = 0x80;
  constexpr unsigned char kTlsHandshake = 0x16;
  if (first_byte == kThrift) return InboundDecoder::Stage::kBare;
  if (first_byte == static_cast<unsigned char>(SaslStatus::kStart)) {
    return InboundDecoder::Stage::kSaslStart;
  }
  const char* guess = first_byte == kTlsHandshake              ? "TLS"
                      : first_byte >= 'A' && first_byte <= 'Z' ? "HTTP"
                                                               : "something else";
  Reject(fmt::format(
      "This port speaks HiveServer2's binary protocol, with SASL or without, but the client "
      "speaks {} (first byte 0x{:02x})",
      guess, first_byte));
}

}  // namespace

InboundDecoder::Step InboundDecoder::Decode(std::string_view input) {
  if (input.empty()) return {};
  if (stage_ == Stage::kUndecided) stage_ = StageFor(static_cast<unsigned char>(input.front()));
  if (stage_ == Stage::kFramed) return DecodeFrame(input);
  if (stage_ != Stage::kBare) return DecodeSasl(input);
  const std::size_t size = protocols::MeasureThriftCall(input, max_call_bytes_);
  return {.consumed = size, .call = input.substr(0, size)};
}

InboundDecoder::Step InboundDecoder::DecodeSasl(std::string_view input) {
  const auto message = protocols::ParseSaslMessage(input);
  if (!message) return {};
  if (stage_ == Stage::kSaslStart) {
    stage_ = Stage::kSaslResponses;
    return {.consumed = message->wire_size(), .mechanism = message->payload};
  }
  // JDBC tags its last response as complete, and Python's clients as OK.
  if (message->status != SaslStatus::kOk && message->status != SaslStatus::kComplete) {
    Reject("Expected the client's SASL credentials");
  }
  return {.consumed = message->wire_size(), .response = message->payload};
}

void InboundDecoder::EndSasl(Unwrap unwrap) {
  stage_ = Stage::kFramed;
  unwrap_ = std::move(unwrap);
}

InboundDecoder::Step InboundDecoder::DecodeFrame(std::string_view input) {
  constexpr std::size_t kMaxWrappingBytes = 256;
  const auto frame =
      protocols::ParseFrame(input, max_call_bytes_ + (unwrap_ ? kMaxWrappingBytes : 0));
  if (!frame) return {};
  const std::size_t consumed = protocols::kFrameHeaderBytes + frame->size();
  if (frame->empty()) return {.consumed = consumed};
  std::string_view call = *frame;
  if (unwrap_) {
    if (std::exchange(unwrapped_is_served_, false)) std::string().swap(unwrapped_);
    call = unwrapped_ += unwrap_(*frame);
  }
  const std::size_t size = protocols::MeasureThriftCall(call, max_call_bytes_);
  if (size == 0 && unwrap_) return {.consumed = consumed};
  if (size != call.size()) {
    Reject(fmt::format("Malformed request: a frame of {} bytes does not hold exactly one call",
                       frame->size()));
  }
  unwrapped_is_served_ = true;
  return {.consumed = consumed, .call = call};
}

}  // namespace foxtail::frontends::hive
