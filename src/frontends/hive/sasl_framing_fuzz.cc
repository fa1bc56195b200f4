#include <cstdint>
#include <cstdlib>

#include "base/error.h"
#include "frontends/hive/inbound.h"
#include "protocols/frame_transport.h"

// Any bytes give calls or an Error, and Thrift itself finds each call just as long as we did.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string_view input(reinterpret_cast<const char*>(data), size);
  foxtail::frontends::hive::InboundDecoder decoder(1 << 16);
  try {
    for (auto step = decoder.Decode(input); step.consumed > 0; step = decoder.Decode(input)) {
      if (step.consumed > input.size()) std::abort();
      input.remove_prefix(step.consumed);
      if (step.response && step.response->size() % 2 == 0) decoder.EndSasl();
      if (step.response && step.response->size() % 2 == 1) {
        decoder.EndSasl([](std::string_view frame) { return std::string(frame); });
      }
      if (step.call.empty()) continue;
      const auto thrift = foxtail::protocols::ReadingProtocol(step.call);
      std::string method;
      auto type = apache::thrift::protocol::T_CALL;
      std::int32_t sequence = 0;
      const std::size_t header = thrift->readMessageBegin(method, type, sequence);
      if (header + thrift->skip(apache::thrift::protocol::T_STRUCT) != step.call.size())
        std::abort();
    }
  } catch (const foxtail::Error& error) {
    if (error.kind() == foxtail::ErrorKind::kInternal) std::abort();
  }
  return 0;
}
