#include "cli/sql/history.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/files.h"

namespace foxtail::cli {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;

TEST(HistoryFile, KeepsEntriesOfSeveralShellsPrivately) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "new/history";
  EXPECT_THAT(HistoryFile(file).Load(), ElementsAre());
  HistoryFile(file).Append("SELECT '\\n',\n  'é';");
  HistoryFile(file).Append(std::string(HistoryFile::kMaxEntryBytes + 1, 'x'));
  HistoryFile(file).Append("b");
  EXPECT_THAT(HistoryFile(file).Load(), ElementsAre("SELECT '\\n',\n  'é';", "b"));
  EXPECT_EQ(fs::status(file).permissions(), kPrivate);
}

TEST(HistoryFile, SkipsDamagedLines) {
  const TemporaryFolder folder;
  WriteFileAtomically(folder.path() / "history", "'a'\n'torn'b'\njunk\n'c'\n'open");
  EXPECT_THAT(HistoryFile(folder.path() / "history").Load(), ElementsAre("a", "c"));
}

TEST(HistoryFile, DropsTheOldest) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "history";
  const HistoryFile history(file);
  for (std::size_t i = 0; i <= HistoryFile::kMaxEntries; ++i) history.Append(std::to_string(i));
  EXPECT_EQ(history.Load().front(), "1");
  EXPECT_THAT(ReadFile(file, 1 << 20), testing::StartsWith("'1'\n"));
  EXPECT_EQ(fs::status(file).permissions(), kPrivate);
}

}  // namespace
}  // namespace foxtail::cli
