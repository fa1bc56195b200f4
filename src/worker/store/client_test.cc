#include "worker/store/client.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/socket.h>

#include <thread>

#include "base/error.h"
#include "base/http/incoming.h"

namespace foxtail::worker {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kHead = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
constexpr std::string_view kLastChunk = "0\r\n\r\n";

std::string Chunk(std::string_view data) {
  return fmt::format("{:x}\r\n{}\r\n", data.size(), data);
}

// A scan's answer of four rows, short of its last chunk.
std::string TwoBatches() {
  const SchemaPtr schema = TextSchema({"a"});
  const std::string batch = Chunk(SerializeBatch(*MakeBatch(schema, {{"x"}, {"y"}})));
  return std::string(kHead) + Chunk(SerializeSchema(*schema)) + batch + batch;
}

// The rows of a scan whose store sends `answer` and hangs up.
std::int64_t CountRows(std::string_view answer) {
  const FileDescriptor listener = ListenTcp({"127.0.0.1", 0});
  const std::jthread store([&] {
    pollfd waiting{.fd = listener.get(), .events = POLLIN};
    poll(&waiting, 1, -1);
    const auto peer = PlainStream(FileDescriptor(accept(listener.get(), nullptr, nullptr)));
    http::Incoming(http::Incoming::Kind::kRequest, *peer, "", {}).ReadAll(1000);
    peer->Send({answer}, {});
  });
  const StoreClient client(LocalEndpoint(listener.get()).ToString(), "token");
  const auto rows = client.Read({.table = "t"}, {0, 4}, {});
  std::int64_t count = 0;
  while (const BatchPtr batch = rows->Next()) count += batch->num_rows();
  return count;
}

TEST(StoreClient, AnAnswerThatIsCutAnywhereIsAnError) {
  const std::string answer = TwoBatches() + std::string(kLastChunk);
  EXPECT_EQ(CountRows(answer), 4);
  for (std::size_t size = 0; size < answer.size(); ++size) {
    EXPECT_THAT([&] { CountRows(answer.substr(0, size)); },
                ThrowsMessage<Error>(HasSubstr("[TABLE_STORE_FAILED]")))
        << size;
  }
}

TEST(StoreClient, ARefusalKeepsTheStoresMessage) {
  const std::string answer = "HTTP/1.1 410 Gone\r\nTransfer-Encoding: chunked\r\n\r\n" +
                             Chunk(R"({"error": "gone", "message": "Too late"})") +
                             std::string(kLastChunk);
  EXPECT_THAT([&] { CountRows(answer); }, ThrowsMessage<Error>("[SNAPSHOT_EXPIRED] Too late"));
}

TEST(StoreClient, RefusesAnAddressWithoutAPort) {
  for (const char* address : {"localhost", "localhost:", "localhost:1x", "localhost:65536"}) {
    EXPECT_THROW(StoreClient(address, "token"), Error) << address;
  }
}

}  // namespace
}  // namespace foxtail::worker
