#include "frontends/hive/inbound.h"

#include <fmt/format.h>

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
      "This port speaks HiveServer2's binary protocol, with SASL PLAIN or no SASL, but the client "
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
    if (message->payload != "PLAIN") {
      Reject(fmt::format("Unsupported mechanism type {}; this server offers PLAIN",
                         Printable(message->payload, 40)));
    }
    stage_ = Stage::kSaslCredentials;
    return {.consumed = message->wire_size()};
  }
  // JDBC tags the credentials as complete, and Python's clients as OK.
  if (message->status != SaslStatus::kOk && message->status != SaslStatus::kComplete) {
    Reject("Expected the client's SASL PLAIN credentials");
  }
  std::string user = protocols::PlainCredentials::Parse(message->payload).user;
  stage_ = Stage::kFramed;
  return {.consumed = message->wire_size(), .user = std::move(user)};
}

InboundDecoder::Step InboundDecoder::DecodeFrame(std::string_view input) const {
  const auto frame = protocols::ParseFrame(input, max_call_bytes_);
  if (!frame) return {};
  if (!frame->empty() && protocols::MeasureThriftCall(*frame, max_call_bytes_) != frame->size()) {
    Reject(fmt::format("Malformed request: a frame of {} bytes does not hold exactly one call",
                       frame->size()));
  }
  return {.consumed = protocols::kFrameHeaderBytes + frame->size(), .call = *frame};
}

}  // namespace foxtail::frontends::hive
