#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/log_scope.h"
#include "base/log_style.h"
#include "base/utf8.h"

namespace foxtail {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

// What a line says besides its time, level and message.
Json Ids() {
  Json line = Json::parse(JsonLogLine({}, LogLevel::kInfo, ""));
  for (const char* always : {"time", "level", "message"}) line.erase(always);
  return line;
}

TEST(JsonLogLine, HasTheTimeInUtcTheLevelAndTheMessage) {
  EXPECT_EQ(JsonLogLine(std::chrono::system_clock::time_point(24h + 1500ms), LogLevel::kWarning,
                        "a \"b\"\n{c}"),
            R"({"time":"1970-01-02T00:00:01.500Z","level":"warning","message":"a \"b\"\n{c}"})");
}

TEST(JsonLogLine, IsOneObjectInPrintableAsciiWhateverTheBytes) {
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    const LogScope scope(bytes, bytes);
    const std::string line = JsonLogLine({}, LogLevel::kError, bytes);
    RC_ASSERT(std::ranges::all_of(line, [](char c) { return c >= ' ' && c <= '~'; }));
    const auto message = Json::parse(line).at("message").get<std::string>();
    RC_ASSERT(FindInvalidUtf8(bytes).has_value() || message == bytes);
  }));
}

TEST(LogScope, NestsAndInheritsWhatItLeavesEmpty) {
  {
    const LogScope session("s");
    {
      const LogScope operation("", "o");
      const LogScope batch(LogScope::Batch{"b"});
      EXPECT_EQ(Ids(), (Json{{"session", "s"}, {"operation", "o"}, {"batch", "b"}}));
    }
    EXPECT_EQ(Ids(), (Json{{"session", "s"}}));
  }
  EXPECT_EQ(Ids(), Json::object());
}

TEST(LogScope, DoesNotPairAnOperationWithAnotherSession) {
  const LogScope outer("s", "o");
  const LogScope inner("other");
  EXPECT_EQ(Ids(), (Json{{"session", "other"}}));
}

TEST(LogScope, BelongsToOneThread) {
  const LogScope scope("s");
  std::thread([] { EXPECT_EQ(Ids(), Json::object()); }).join();
}

}  // namespace
}  // namespace foxtail
