#include "protocols/grpc_call.h"

#include <gmock/gmock.h>

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "base/error_testing.h"
#include "base/eventually.h"

namespace foxtail::protocols {
namespace {

const Endpoint kAnyPort{"127.0.0.1", 0};
constexpr GrpcServer::Limits kLimits{.message_bytes = 1000, .calls = 1};

GrpcStatus Echo(GrpcServerCall& call) {
  while (auto message = call.Read()) call.Write(*message);
  return {.code = GrpcCode::kNotFound,
          .message = call.method() + " " + call.peer_address(),
          .details = call.headers()["authorization"]};
}

TEST(Grpc, CarriesMessagesHeadersAndTheStatus) {
  const GrpcServer server(kAnyPort, kLimits, Echo);
  const auto call = GrpcChannel(server.endpoint(), "key").Start("/a.B/C");
  call->Write("one", false);
  call->Write("", true);
  EXPECT_EQ(call->Read(), "one");
  EXPECT_EQ(call->Read(), "");
  EXPECT_EQ(call->Read(), std::nullopt);
  const GrpcStatus status = call->Finish();
  EXPECT_EQ(status.code, GrpcCode::kNotFound);
  EXPECT_EQ(status.message, "/a.B/C 127.0.0.1");
  EXPECT_EQ(status.details, "Bearer key");
}

TEST(Grpc, RefusesACallBeyondTheLimitAndCancelsOneThatIsDropped) {
  std::atomic<bool> cancelled{false};
  const GrpcServer server(kAnyPort, kLimits, [&](GrpcServerCall& call) {
    call.Write("started");
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, call.stop_token(), [] { return false; });
    cancelled = true;
    return GrpcStatus();
  });
  const GrpcChannel channel(server.endpoint(), "");
  auto first = channel.Start("/a.B/C");
  first->Write("", true);
  ASSERT_EQ(first->Read(), "started");

  const auto second = channel.Start("/a.B/C");
  second->Write("", true);
  EXPECT_EQ(second->Read(), std::nullopt);
  EXPECT_EQ(second->Finish().code, GrpcCode::kResourceExhausted);

  first.reset();
  EXPECT_TRUE(Eventually([&] { return cancelled.load(); }));
}

TEST(Grpc, RefusesAMessageBeyondTheLimit) {
  const GrpcServer server(kAnyPort, kLimits, Echo);
  const auto call = GrpcChannel(server.endpoint(), "").Start("/a.B/C");
  call->Write(std::string(1001, 'x'), true);
  EXPECT_EQ(call->Read(), std::nullopt);
  EXPECT_EQ(call->Finish().code, GrpcCode::kResourceExhausted);
}

TEST(Grpc, SendsTheLastReplyWithTheStatus) {
  const GrpcServer server(kAnyPort, kLimits, [](GrpcServerCall& call) {
    call.WriteLast(call.Read().value_or("nothing"));
    return GrpcStatus();
  });
  const auto call = GrpcChannel(server.endpoint(), "").Start("/a.B/C");
  call->Write("one", true);
  EXPECT_EQ(call->Read(), "one");
  EXPECT_EQ(call->Read(), std::nullopt);
  EXPECT_TRUE(call->Finish().ok());
}

TEST(Grpc, CancelsACallWhoseRequestNeverComes) {
  const GrpcServer server(kAnyPort, {.message_bytes = 10, .calls = 1, .read_patience = Duration(1)},
                          Echo);
  const auto call = GrpcChannel(server.endpoint(), "").Start("/a.B/C");
  call->Write("one", false);
  while (call->Read()) {
  }
  EXPECT_EQ(call->Finish().code, GrpcCode::kCancelled);
}

TEST(Grpc, SendsPiecesAsOneMessageAndLetsGoOfThem) {
  const auto text = std::make_shared<std::string>("one two");
  const GrpcServer server(kAnyPort, kLimits, [&](GrpcServerCall& call) {
    const std::string_view bytes = *text;
    call.WritePieces({{bytes.substr(4), text}, {bytes.substr(0, 3), text}});
    return GrpcStatus();
  });
  const auto call = GrpcChannel(server.endpoint(), "").Start("/a.B/C");
  call->Write("", true);
  EXPECT_EQ(call->Read(), "twoone");
  EXPECT_TRUE(Eventually([&] { return text.use_count() == 1; }));
}

TEST(Grpc, TellsRequestsThatEndFromRequestsThatAreCutOff) {
  std::atomic<int> ended{0};
  std::atomic<int> cut_off{0};
  const GrpcServer server(kAnyPort, {.message_bytes = 10, .calls = 3}, [&](GrpcServerCall& call) {
    while (const auto message = call.Read()) call.Write(*message);
    ++(call.stop_token().stop_requested() ? cut_off : ended);
    return GrpcStatus();
  });
  const GrpcChannel channel(server.endpoint(), "");
  const auto start = [&] {
    auto call = channel.Start("/a.B/C");
    call->Write("one", false);
    EXPECT_EQ(call->Read(), "one");
    return call;
  };
  const auto whole = start();
  whole->EndWrites();
  const auto oversized = start();
  oversized->Write(std::string(11, 'x'), true);
  start()->Cancel();
  ASSERT_TRUE(Eventually([&] { return ended + cut_off == 3; }));
  EXPECT_EQ(ended, 1);
}

TEST(Grpc, KnowsWhetherAPeerIsStillConnected) {
  const GrpcServer server(kAnyPort, kLimits, [](GrpcServerCall& call) {
    call.WriteLast(call.peer());
    return GrpcStatus();
  });
  auto call = GrpcChannel(server.endpoint(), "").Start("/a.B/C");
  call->Write("", true);
  const std::string peer = call->Read().value_or("");
  EXPECT_TRUE(ConnectedPeers().contains(peer));
  call.reset();
  EXPECT_TRUE(Eventually([&] { return !ConnectedPeers().contains(peer); }));
}

TEST(Grpc, SaysWhyItCannotListen) {
  const GrpcServer server(kAnyPort, kLimits, Echo);
  EXPECT_THAT([&] { const GrpcServer second(server.endpoint(), kLimits, Echo); },
              FailsWith("in use"));
}

}  // namespace
}  // namespace foxtail::protocols
