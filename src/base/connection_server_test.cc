#include "base/connection_server.h"

#include <array>
#include <semaphore>
#include <vector>

#include "base/error_testing.h"
#include "base/eventually.h"
#include "base/sockets.h"

namespace foxtail {
namespace {

using ::testing::HasSubstr;

constexpr Duration kPatience{30'000};

// Echoes lines. The line "block" holds its thread until the peer hangs up.
class Echo final : public ConnectionHandler {
 public:
  Echo(Stream& stream, std::atomic<int>& blocked) : stream_(stream), blocked_(blocked) {}

  std::size_t OnInput(std::string_view input) override {
    const std::string_view line = input.substr(0, input.find('\n') + 1);
    if (line == "block\n") {
      ++blocked_;
      hung_up_.acquire();
      --blocked_;
    } else if (!line.empty()) {
      greeted_ = true;
      stream_.Send({line}, {});
    }
    return line.size();
  }

  [[nodiscard]] bool MayIdle() const override { return greeted_; }
  void OnHangup() override { hung_up_.release(); }

  void OnEnding(const Error& reason) override { stream_.SayLastWords(reason.what()); }

 private:
  Stream& stream_;
  std::atomic<int>& blocked_;
  bool greeted_ = false;
  std::counting_semaphore<> hung_up_{0};
};

class ConnectionServerTest : public ::testing::Test {
 protected:
  FileDescriptor Connect() {
    auto [ours, theirs] = SocketPair();
    server_.Adopt(std::move(theirs));
    return std::move(ours);
  }

  static std::string Read(const FileDescriptor& socket) {
    std::array<char, 256> buffer{};
    return {buffer.data(), ReceiveSome(socket.get(), buffer, kPatience)};
  }

  static std::string Ask(const FileDescriptor& socket, std::string_view text) {
    SendAll(socket.get(), {text});
    return Read(socket);
  }

  ManualClock clock_;
  std::atomic<int> blocked_{0};
  ConnectionServer server_{
      clock_,
      {.max_connections = 60,
       .max_pending_bytes = 1000,
       .patience = kPatience,
       .opening_patience = 100 * kPatience},
      [this](Stream& stream) { return std::make_unique<Echo>(stream, blocked_); }};
};

TEST_F(ConnectionServerTest, PutsAMessageTogetherFromItsPieces) {
  const FileDescriptor client = Connect();
  EXPECT_EQ(Ask(client, "one\ntw"), "one\n");
  EXPECT_EQ(Ask(client, "o\n"), "two\n");
}

TEST_F(ConnectionServerTest, BlockedHandlersDelayNobodyAndLearnOfHangups) {
  std::vector<FileDescriptor> stuck;
  for (int i = 0; i < 50; ++i) SendAll(stuck.emplace_back(Connect()).get(), {"block\n"});
  ASSERT_TRUE(Eventually([&] { return blocked_ == 50; }));
  EXPECT_EQ(Ask(Connect(), "ping\n"), "ping\n");
  stuck.clear();
  EXPECT_TRUE(Eventually([&] { return blocked_ == 0 && server_.connection_count() == 0; }));
}

TEST_F(ConnectionServerTest, EndsSilentAndHalfSentConnectionsButNotIdleOnes) {
  const FileDescriptor silent = Connect();
  const FileDescriptor idle = Connect();
  const FileDescriptor half_sent = Connect();
  ASSERT_EQ(Ask(idle, "hello\n"), "hello\n");
  ASSERT_EQ(Ask(half_sent, "hello\nunfini"), "hello\n");
  ASSERT_TRUE(Eventually([&] {
    clock_.Advance(kPatience);
    server_.EndStalledConnections();
    return server_.connection_count() == 1;
  }));
  EXPECT_THAT(Read(silent), HasSubstr("no complete request"));
  EXPECT_THAT(Read(half_sent), HasSubstr("no complete request"));
  EXPECT_EQ(Ask(idle, "still here\n"), "still here\n");
}

TEST_F(ConnectionServerTest, APeerMayTakeLongerOverItsFirstByte) {
  const FileDescriptor late = Connect();
  clock_.Advance(10 * kPatience);
  server_.EndStalledConnections();
  EXPECT_EQ(Ask(late, "hello\n"), "hello\n");
}

TEST_F(ConnectionServerTest, RefusesConnectionsBeyondItsLimit) {
  std::vector<FileDescriptor> clients(60);
  for (FileDescriptor& client : clients) client = Connect();
  EXPECT_THAT(Read(Connect()), HasSubstr("limit of 60 connections"));
  EXPECT_EQ(Ask(clients.back(), "ping\n"), "ping\n");
}

TEST_F(ConnectionServerTest, BoundsLargeUnfinishedMessagesAndStillServesSmallOnes) {
  const FileDescriptor greedy = Connect();
  SendAll(greedy.get(), {std::string(70'000, 'x')});
  EXPECT_THAT(Read(greedy), HasSubstr("large requests"));
  EXPECT_EQ(Ask(Connect(), "ping\n"), "ping\n");
}

}  // namespace
}  // namespace foxtail
