#include "frontends/hive/connection.h"

#include "base/log.h"
#include "base/sockets.h"
#include "frontends/hive/dispatch.h"
#include "frontends/hive/inbound.h"
#include "frontends/hive/sasl_sign_in.h"
#include "protocols/big_endian.h"
#include "protocols/sasl.h"

namespace foxtail::frontends::hive {
namespace {

using protocols::FrameHeader;
using Stage = InboundDecoder::Stage;

class Connection final : public ConnectionHandler {
 public:
  Connection(Stream& stream, gateway::Gateway& gateway, security::Authenticator& authenticator,
             const ConnectionOptions& options)
      : stream_(stream),
        patience_(options.patience),
        peer_(PeerEndpoint(stream.socket())),
        sasl_(authenticator, peer_.host),
        decoder_(options.max_call_bytes),
        service_(std::make_shared<Service>(gateway, Caller{"thrift", peer_.host})),
        dispatcher_(service_) {}

  std::size_t OnInput(std::string_view input) override {
    // A client reads our last words only once it has sent all of its request.
    if (ended_) return input.size();
    InboundDecoder::Step step;
    try {
      step = decoder_.Decode(input);
      if (decoder_.stage() == Stage::kBare) sasl_.Skip();
      if (step.mechanism) sasl_.Start(*step.mechanism);
      if (step.response) Negotiate(*step.response);
    } catch (const Error& error) {
      OnEnding(error);
      return input.size();
    }
    if (!step.call.empty()) Answer(dispatcher_.Serve(step.call));
    return step.consumed;
  }

  [[nodiscard]] bool MayIdle() const override { return !ended_ && service_->signed_in(); }

  void OnEnding(const Error& reason) override {
    if (std::exchange(ended_, true)) return;
    LogInfo("Ended the connection from {}: {}", peer_.ToString(), reason.what());
    service_->Disconnect();
    if (mid_reply_) return;
    std::string words = ProtocolError({}, reason.what());
    if (sasl_.layer() != nullptr) {
      words.clear();  // It may be the layer that has failed.
    } else if (decoder_.stage() == Stage::kFramed) {
      words.insert(0, FrameHeader(words.size()));
    } else if (decoder_.stage() != Stage::kBare) {
      words = protocols::SaslMessage{protocols::SaslStatus::kBad, reason.what()}.Encode();
    }
    stream_.SayLastWords(words);
  }

  void OnHangup() override { service_->Disconnect(); }

 private:
  void Negotiate(std::string_view response) {
    Send({sasl_.Answer(response)});
    const std::optional<std::string>& login = sasl_.login();
    if (!login) return;
    service_->SignIn(*login);
    InboundDecoder::Unwrap unwrap;
    if (auto* layer = sasl_.layer()) {
      unwrap = [layer](std::string_view frame) { return layer->Unwrap(frame); };
    }
    decoder_.EndSasl(std::move(unwrap));
  }

  void Answer(Reply reply) {
    auto* layer = sasl_.layer();
    if (layer == nullptr) {
      const bool framed = decoder_.stage() == Stage::kFramed;
      return Send({framed ? FrameHeader(reply.size()) : "", reply.head, reply.rows, reply.tail});
    }
    const std::string plain = std::move(reply).Joined();
    for (std::size_t at = 0; at < plain.size(); at += layer->max_plain_bytes()) {
      const std::string frame =
          layer->Wrap(std::string_view(plain).substr(at, layer->max_plain_bytes()));
      Send({FrameHeader(frame.size()), frame});
    }
  }

  void Send(std::initializer_list<std::string_view> parts) {
    mid_reply_ = true;
    stream_.Send(parts, patience_);
    mid_reply_ = false;
  }

  Stream& stream_;
  const Duration patience_;
  const Endpoint peer_;
  SaslSignIn sasl_;
  InboundDecoder decoder_;
  std::shared_ptr<Service> service_;
  Dispatcher dispatcher_;
  bool mid_reply_ = false;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<ConnectionHandler> MakeConnection(Stream& stream, gateway::Gateway& gateway,
                                                  security::Authenticator& authenticator,
                                                  const ConnectionOptions& options) {
  return std::make_unique<Connection>(stream, gateway, authenticator, options);
}

}  // namespace foxtail::frontends::hive
