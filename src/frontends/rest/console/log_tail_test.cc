#include "frontends/rest/console/log_tail.h"

#include <gmock/gmock.h>

#include <fstream>

#include "base/files.h"

namespace foxtail::frontends::rest::console {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;

class LogTailTest : public testing::Test {
 protected:
  void Append(const std::string& text) const { std::ofstream(file(), std::ios::app) << text; }
  [[nodiscard]] LogTail Read(std::optional<std::int64_t> from) const {
    return LogTail::Read(file(), from);
  }

  [[nodiscard]] std::vector<std::string> ReadAll() const {
    std::vector<std::string> lines;
    for (LogTail tail{.more = true}; tail.more;) {
      tail = Read(tail.next);
      lines.insert(lines.end(), tail.lines.begin(), tail.lines.end());
    }
    return lines;
  }

 private:
  [[nodiscard]] std::filesystem::path file() const { return folder_.path() / "engine.log"; }

  TemporaryFolder folder_;
};

TEST_F(LogTailTest, AMissingFileHasNoLines) { EXPECT_THAT(Read({}).lines, IsEmpty()); }

TEST_F(LogTailTest, ALineWaitsForItsEnd) {
  Append("one\n\ntw");
  const LogTail first = Read({});
  EXPECT_THAT(first.lines, ElementsAre("one", ""));
  EXPECT_FALSE(first.more);
  Append("o\n");
  const LogTail second = Read(first.next);
  EXPECT_THAT(second.lines, ElementsAre("two"));
  EXPECT_THAT(Read(second.next).lines, IsEmpty());
}

TEST_F(LogTailTest, NoPositionGivesAPartOfALine) {
  const std::string secret = "password=hunter2\n";
  Append(secret + "after\n");
  for (std::int64_t from = 1; from <= std::ssize(secret); ++from) {
    EXPECT_THAT(Read(from).lines, ElementsAre("after")) << from;
  }
}

TEST_F(LogTailTest, ALargeFileComesInPiecesOrFromItsEnd) {
  std::vector<std::string> lines;
  std::string text;
  while (std::ssize(text) < 3 * LogTail::kMaxBytes) {
    text += lines.emplace_back("line " + std::to_string(lines.size())) + '\n';
  }
  Append(text);
  EXPECT_EQ(ReadAll(), lines);
  const LogTail end = Read({});
  ASSERT_LT(end.lines.size(), lines.size() / 2);
  EXPECT_EQ(end.lines, std::vector(lines.end() - std::ssize(end.lines), lines.end()));
}

TEST_F(LogTailTest, AnEndlessLineIsCutAndPassed) {
  Append("before\n" + std::string(3 * LogTail::kMaxBytes, 'x') + "\nafter\n");
  EXPECT_THAT(ReadAll(), ElementsAre("before", EndsWith("x..."), "after"));
}

TEST_F(LogTailTest, AFileThatHasShrunkStartsAgain) {
  Append("new\n");
  EXPECT_THAT(Read(1000).lines, ElementsAre("new"));
}

}  // namespace
}  // namespace foxtail::frontends::rest::console
