#include "frontends/hive/connection.h"

#include <sys/socket.h>

#include "base/log.h"
#include "base/sockets.h"
#include "frontends/hive/inbound.h"
#include "frontends/hive/service.h"
#include "protocols/big_endian.h"
#include "protocols/frame_transport.h"
#include "protocols/sasl.h"

namespace foxtail::frontends::hive {
namespace {

using apache::thrift::TApplicationException;
using protocols::SaslMessage;
using protocols::SaslStatus;
using Stage = InboundDecoder::Stage;

// The answer to a call that could not be served at all. `call` is empty if none could be read.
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

class Connection final : public ConnectionHandler {
 public:
  Connection(int socket, gateway::Gateway& gateway, const ConnectionOptions& options)
      : socket_(socket),
        patience_(options.patience),
        peer_(PeerEndpoint(socket)),
        decoder_(options.max_call_bytes),
        service_(std::make_shared<Service>(gateway, peer_.host)),
        processor_(service_) {}

  std::size_t OnInput(std::string_view input) override {
    // A client reads our last words only once it has sent all of its request.
    if (ended_) return input.size();
    InboundDecoder::Step step;
    try {
      step = decoder_.Decode(input);
    } catch (const Error& error) {
      OnEnding(error);
      return input.size();
    }
    if (step.user) {
      service_->SignIn(*step.user);
      Send({SaslMessage{.status = SaslStatus::kComplete}.Encode()});
    } else if (!step.call.empty()) {
      Serve(step.call);
    }
    return step.consumed;
  }

  [[nodiscard]] bool MayIdle() const override { return !ended_ && service_->signed_in(); }

  void OnEnding(const Error& reason) override {
    if (std::exchange(ended_, true)) return;
    LogInfo("Ended the connection from {}: {}", peer_.ToString(), reason.what());
    service_->Disconnect();
    if (mid_reply_) return;
    std::string words = ProtocolError({}, reason.what());
    if (decoder_.stage() == Stage::kFramed) {
      words.insert(0, protocols::FrameHeader(words.size()));
    } else if (decoder_.stage() != Stage::kBare) {
      words = SaslMessage{.status = SaslStatus::kBad, .payload = reason.what()}.Encode();
    }
    send(socket_, words.data(), words.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    shutdown(socket_, SHUT_WR);
  }

  void OnHangup() override { service_->Disconnect(); }

 private:
  void Serve(std::string_view call) {
    std::string reply;
    try {
      processor_.process(protocols::ReadingProtocol(call), protocols::WritingProtocol(reply),
                         nullptr);
    } catch (const apache::thrift::TException& error) {
      reply = ProtocolError(
          call, fmt::format("Malformed request: a required field is missing ({})", error.what()));
    }

    // A reply ends by closing two structs. Encoded rows go in before that, as the inner's field 3.
    const std::string results = service_->TakeEncodedResults();
    constexpr std::string_view kResultsField("\x0C\x00\x03", 3);
    constexpr std::string_view kTwoEnds("\0\0", 2);
    const std::string_view tail = results.empty() ? "" : kTwoEnds;
    if (!results.empty()) reply.replace(reply.size() - tail.size(), tail.size(), kResultsField);

    const std::string header =
        decoder_.stage() == Stage::kFramed
            ? protocols::FrameHeader(reply.size() + results.size() + tail.size())
            : "";
    Send({header, reply, results, tail});
  }

  void Send(std::initializer_list<std::string_view> parts) {
    mid_reply_ = true;
    SendAll(socket_, parts, patience_);
    mid_reply_ = false;
  }

  const int socket_;
  const Duration patience_;
  const Endpoint peer_;
  InboundDecoder decoder_;
  std::shared_ptr<Service> service_;
  wire::HiveServerProcessor processor_;
  bool mid_reply_ = false;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<ConnectionHandler> MakeConnection(int socket, gateway::Gateway& gateway,
                                                  const ConnectionOptions& options) {
  return std::make_unique<Connection>(socket, gateway, options);
}

}  // namespace foxtail::frontends::hive
