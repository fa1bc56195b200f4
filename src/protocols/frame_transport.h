#pragma once

#include <thrift/protocol/TProtocol.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/clock.h"

namespace foxtail {
class Stream;
}  // namespace foxtail

// Binary Thrift over this project's sockets. Failures of the socket throw Error.
namespace foxtail::protocols {

using ProtocolPtr = std::shared_ptr<apache::thrift::protocol::TProtocol>;

// For a generated client: each call and each reply is one frame on `stream`, which must outlive
// the protocol. `patience` is as in base/sockets.h.
[[nodiscard]] ProtocolPtr FramedClientProtocol(Stream& stream, Duration patience = {});

// Reads `bytes`, which must outlive the protocol.
[[nodiscard]] ProtocolPtr ReadingProtocol(std::string_view bytes);

// Appends to `output`, which must outlive the protocol. Nothing is buffered in between.
[[nodiscard]] ProtocolPtr WritingProtocol(std::string& output);

}  // namespace foxtail::protocols
