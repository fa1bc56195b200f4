#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <chrono>
#include <utility>

#include "base/tls/context.h"
#include "protocols/grpc_bytes.h"
#include "protocols/grpc_call.h"

namespace foxtail::protocols {
namespace {

// Has a queue of its own, so the thread that waits is the one that polls.
class Call final : public GrpcCall {
 public:
  Call(grpc::GenericStub& stub, const std::string& method, const std::string& token,
       Duration patience) {
    context_.AddMetadata("authorization", "Bearer " + token);
    context_.set_initial_metadata_corked(true);  // The headers go with the first message.
    if (patience > Duration::zero()) {
      context_.set_deadline(std::chrono::system_clock::now() + patience);
    }
    stream_ = stub.PrepareCall(&context_, method, &queue_);
    stream_->StartCall(nullptr);
  }

  ~Call() override {
    context_.TryCancel();
    queue_.Shutdown();
    Await();
  }

  void Write(std::string message, bool last) override {
    if (!writable_) return;
    grpc::WriteOptions options;
    if (last) options.set_last_message();
    stream_->Write(ToBuffer(std::move(message)), options, this);
    writable_ = Await() && !last;
  }

  void EndWrites() override {
    if (!std::exchange(writable_, false)) return;
    stream_->WritesDone(this);
    Await();
  }

  std::optional<std::string> Read() override {
    grpc::ByteBuffer buffer;
    stream_->Read(&buffer, this);
    return Await() ? std::optional(ToMessage(buffer)) : std::nullopt;
  }

  GrpcStatus Finish() override {
    grpc::Status status;
    stream_->Finish(&status, this);
    Await();
    return {.code = static_cast<GrpcCode>(status.error_code()),
            .message = status.error_message(),
            .details = status.error_details()};
  }

  void Cancel() override { context_.TryCancel(); }

 private:
  bool Await() {
    void* tag = nullptr;
    bool succeeded = false;
    return queue_.Next(&tag, &succeeded) && succeeded;
  }

  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  bool writable_ = true;
};

std::shared_ptr<grpc::Channel> Connect(const Endpoint& peer, const tls::Trust* trust,
                                       const std::string& server_name) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_MAX_METADATA_SIZE, kMaxHeaderBytes);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kWindowBytes);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // A vanished host is noticed within minutes; a JVM's longest pauses are shorter than that.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 300'000);
  arguments.SetInt("grpc.http2.ping_timeout_ms", 300'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (trust != nullptr && !server_name.empty()) arguments.SetSslTargetNameOverride(server_name);
  const auto credentials = trust == nullptr
                               ? grpc::InsecureChannelCredentials()
                               : grpc::SslCredentials({.pem_root_certs = trust->pem()});
  return grpc::CreateCustomChannel("dns:///" + peer.ToString(), credentials, arguments);
}

}  // namespace

struct GrpcChannel::State {
  grpc::GenericStub stub;
  std::string token;
};

GrpcChannel::GrpcChannel(const Endpoint& peer, std::string bearer_token,
                         const std::shared_ptr<const tls::Trust>& trust,
                         const std::string& server_name)
    : state_(std::make_unique<State>(grpc::GenericStub(Connect(peer, trust.get(), server_name)),
                                     std::move(bearer_token))) {}

GrpcChannel::~GrpcChannel() = default;

std::unique_ptr<GrpcCall> GrpcChannel::Start(const std::string& method, Duration patience) const {
  return std::make_unique<Call>(state_->stub, method, state_->token, patience);
}

}  // namespace foxtail::protocols
