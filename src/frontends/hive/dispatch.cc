#include "frontends/hive/dispatch.h"

#include <fmt/format.h>

#include "protocols/frame_transport.h"

namespace foxtail::frontends::hive {

using apache::thrift::TApplicationException;

std::string ProtocolError(std::string_view call, const std::string& message) {
  std::string method;
  auto type = apache::thrift::protocol::T_CALL;
  std::int32_t sequence = 0;
  if (!call.empty()) protocols::ReadingProtocol(call)->readMessageBegin(method, type, sequence);
  std::string reply;
  const auto output = protocols::WritingProtocol(reply);
  output->writeMessageBegin(method, apache::thrift::protocol::T_EXCEPTION, sequence);
  TApplicationException(TApplicationException::PROTOCOL_ERROR, message).write(output.get());
  return reply;
}

Reply Dispatcher::Serve(std::string_view call) {
  Reply reply;
  try {
    processor_.process(protocols::ReadingProtocol(call), protocols::WritingProtocol(reply.head),
                       nullptr);
  } catch (const apache::thrift::TException& error) {
    reply.head = ProtocolError(
        call, fmt::format("Malformed request: a required field is missing ({})", error.what()));
  }

  // A reply ends by closing two structs. Encoded rows go in before that, as the inner's field 3.
  constexpr std::string_view kResultsField("\x0C\x00\x03", 3);
  constexpr std::string_view kTwoEnds("\0\0", 2);
  reply.rows = service_->TakeEncodedResults();
  if (reply.rows.empty()) return reply;
  reply.tail = kTwoEnds;
  reply.head.replace(reply.head.size() - kTwoEnds.size(), kTwoEnds.size(), kResultsField);
  return reply;
}

}  // namespace foxtail::frontends::hive
