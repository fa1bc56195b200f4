#include "worker/data/cache_folder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>

#include "base/error.h"
#include "base/files.h"
#include "worker/data/file_memo.h"

namespace foxtail::worker {
namespace {

namespace fs = std::filesystem;
using std::chrono::minutes;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Cache : public testing::Test {
 protected:
  CachedCopy Copy(std::size_t bytes) {
    CopyWriter writer(cache_, "source.csv", "copy");
    writer.Write(std::string(bytes, 'x'));
    return writer.Finish();
  }

  TemporaryFolder folder_;
  ManualClock clock_;
  CacheFolder cache_{folder_.path(), clock_, {.max_bytes = 100}};
};

TEST_F(Cache, RemovesWhatWasNotUsedForAnHour) {
  const CachedCopy used = Copy(10);
  const CachedCopy idle = Copy(10);
  clock_.Advance(minutes(59));
  cache_.RemoveExpired();
  EXPECT_TRUE(fs::exists(idle.path));
  EXPECT_TRUE(cache_.Use(*used.entry));
  clock_.Advance(minutes(1));
  cache_.RemoveExpired();
  EXPECT_TRUE(fs::exists(used.path));
  EXPECT_FALSE(fs::exists(idle.path));
  EXPECT_FALSE(cache_.Use(*idle.entry));
}

TEST_F(Cache, MakesRoomOnlyFromIdleEntries) {
  const CachedCopy first = Copy(60);
  EXPECT_THAT([&] { Copy(60); }, ThrowsMessage<Error>(HasSubstr("copies in use fill the cache")));
  EXPECT_TRUE(fs::exists(first.path));
  clock_.Advance(minutes(5));
  EXPECT_EQ(fs::file_size(Copy(100).path), 100);
  EXPECT_FALSE(fs::exists(first.path));
}

TEST_F(Cache, NamesTheCauseAndLeavesNothingIfTheDiskRefuses) {
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &limit), 0);
  const rlimit tiny{.rlim_cur = 10, .rlim_max = limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  std::string message;
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tiny), 0);
  try {
    Copy(50);
  } catch (const Error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);

  EXPECT_THAT(message, testing::AllOf(HasSubstr("source.csv"), HasSubstr("File too large")));
  EXPECT_TRUE(fs::is_empty(folder_.path()));
  EXPECT_EQ(fs::file_size(Copy(100).path), 100);
}

TEST_F(Cache, ACopyThatWasRemovedIsMadeAgain) {
  struct Facts {
    CachedCopy copy;
  };
  FileMemo<Facts> memo;
  const TableFiles table{.files = {{.path = "source.csv"}}};
  const auto path = [&] {
    return memo.Update(table, cache_, [&](const std::string&) { return Facts{Copy(1)}; })[0]
        ->copy.path;
  };
  const std::string first = path();
  EXPECT_EQ(path(), first);
  clock_.Advance(minutes(60));
  cache_.RemoveExpired();
  EXPECT_NE(path(), first);
  EXPECT_TRUE(fs::exists(path()));
}

}  // namespace
}  // namespace foxtail::worker
