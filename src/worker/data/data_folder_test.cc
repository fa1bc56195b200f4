#include "worker/data/data_folder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <future>
#include <latch>
#include <mutex>

#include "base/error.h"
#include "worker/data/test_folder.h"

namespace foxtail::worker {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kOneRow = "a BIGINT / 1";
constexpr std::string_view kUntidy = "a\r1\r";

void Cancel() { throw Error(ErrorKind::kCancelled, "cancelled"); }

TEST(DataFolder, HasNothingWithoutARoot) {
  const TemporaryFolder cache;
  DataFolder folder({}, cache.path());
  EXPECT_THAT(folder.Databases(), ElementsAre("default"));
  EXPECT_THAT(folder.Tables("default"), IsEmpty());
  EXPECT_FALSE(folder.Scan("default", "t", {}));
}

TEST(DataFolder, ListsTablesAndDatabasesByName) {
  TestFolder data;
  for (const char* name :
       {"a.CSV", "b.tsv.GZ", "c.snappy.parquet", "d.ndjson", "e.parquet/part-0.parquet", "f.g.json",
        "Shop.db/h/x/1.csv", "default.db/i.csv", "notes.txt", "docs/readme.md", ".hidden.csv",
        "~$a.csv", "_temporary/1.csv", "sqlite.db", "a/readme.md"}) {
    data.Write(name, "a\n1\n");
  }
  EXPECT_THAT(data.folder().Databases(), ElementsAre("default", "Shop"));
  EXPECT_THAT(data.folder().Tables("DEFAULT"), ElementsAre("a", "b", "c", "d", "e", "f.g", "i"));
  EXPECT_THAT(data.folder().Tables("shop"), ElementsAre("h"));
  EXPECT_EQ(data.Show("H", "SHOP"), kOneRow);
  EXPECT_EQ(data.Show("A"), kOneRow);
  EXPECT_FALSE(data.folder().HasDatabase("sqlite"));
  EXPECT_FALSE(data.folder().HasTable("default", "docs"));
  EXPECT_FALSE(data.folder().Scan("default", "docs", data.host()));
  EXPECT_FALSE(data.folder().HasTable("default", "../data/a"));
}

TEST(DataFolder, ShowsEveryChangeAtOnce) {
  TestFolder data;
  for (int i = 0; i < 20; ++i) {
    EXPECT_FALSE(data.folder().HasTable("default", "t"));
    data.Write("t.csv", "a\r1\r");
    if (i % 5 == 0) data.AwaitSettled("t.csv");
    EXPECT_EQ(data.Show("t"), kOneRow);
    data.Write("t.csv", "b\rx\r");
    EXPECT_EQ(data.Show("t"), "b VARCHAR / x");
    fs::remove(data.root() / "t.csv");
  }
}

TEST(DataFolder, ReadsFilesOfAnyName) {
  TestFolder data("it's [a*] top");
  for (const std::string name :
       {"a b", "it's \"x\"", "a*", "a?", "a[b]", "a\\b*", "größe", "k=v"}) {
    data.Write(name + ".csv", fmt::format("n\n{}\n", name.size()));
    data.Write(fmt::format("in {0}/{1}{0}.csv", name, '\xFF'), "a\n1\n");
  }
  for (const std::string& table : data.folder().Tables("default")) {
    EXPECT_EQ(data.Show(table),
              table.starts_with("in ") ? kOneRow : fmt::format("n BIGINT / {}", table.size()));
  }
  EXPECT_EQ(data.folder().Tables("default").size(), 16);
}

TEST(DataFolder, ReadsParquetHoweverItIsGzipped) {
  TestFolder data;
  data.WriteParquet("pages.parquet.gz", "SELECT 1::BIGINT AS a");
  data.Write("whole.parquet.gz", Gzip(ReadFile(data.root() / "pages.parquet.gz", 1U << 20)));
  EXPECT_EQ(data.Show("pages"), kOneRow);
  EXPECT_EQ(data.Show("whole"), kOneRow);
}

TEST(DataFolder, UnitesParquetFilesByName) {
  TestFolder data;
  data.WriteParquet("t/1.parquet", "SELECT 1 AS a");
  data.WriteParquet("t/2.parquet", "SELECT 2 AS a");
  for (const char* name : {"t/_SUCCESS", "t/.1.parquet.crc", "t/_temporary/0/3.parquet"}) {
    data.Write(name, "x");
  }
  EXPECT_EQ(data.Show("t"), "a INTEGER / 1 / 2");
  EXPECT_EQ(data.Warnings("t"), "");
  data.WriteParquet("t/2.parquet", "SELECT 2.5::DOUBLE AS a");
  EXPECT_EQ(data.Show("t"), "a DOUBLE / 1.0 / 2.5");
  data.WriteParquet("t/2.parquet", "SELECT 'x' AS b, 2 AS a");
  EXPECT_EQ(data.Show("t"), "a INTEGER, b VARCHAR / 1|NULL / 2|x");
  data.Write("t/000000_0", "x");
  EXPECT_THAT(data.Warnings("t"), HasSubstr("000000_0: it was not read"));
}

TEST(DataFolder, AsksForTheSchemaOfUnchangedParquetOnce) {
  TestFolder data;
  data.WriteParquet("t.parquet", "SELECT 1.5::DECIMAL(38,1) AS a");
  data.AwaitSettled("t.parquet");
  int queries = 0;
  data.host().query = [&](const std::string& sql) {
    ++queries;
    return TestFolder::Query(sql);
  };
  EXPECT_EQ(data.Show("t"), "a DECIMAL(38,1) / 1.5");
  EXPECT_EQ(data.Warnings("t"), "");
  EXPECT_EQ(queries, 1);
}

// The folder above the data and cache folders, and the content of each file.
class Partitioned : public testing::TestWithParam<std::tuple<const char*, std::string_view>> {
 protected:
  void Add(const std::string& folder) const {
    const std::string_view content = std::get<1>(GetParam());
    if (content.empty()) {
      data_.WriteParquet(folder + "/1.parquet", "SELECT 1::BIGINT AS a");
    } else {
      data_.Write(folder + (content.starts_with('{') ? "/1.json" : "/1.csv"), content);
    }
  }

  TestFolder data_{std::get<0>(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(, Partitioned,
                         testing::Combine(testing::Values("top", "env=prod"),
                                          testing::Values("", "a\n1\n", kUntidy, "{\"a\":1}")));

TEST_P(Partitioned, HasTheColumnsOfItsOwnFoldersOnly) {
  Add("t/year=2024/day=2024-01-02/code=01/the%20town=K%C3%B6ln%2F1");
  Add("t/year=__HIVE_DEFAULT_PARTITION__/day=2024-01-03/more/code=2/the%20town=100%");
  EXPECT_EQ(data_.Show("t"),
            "a BIGINT, year BIGINT, day DATE, code VARCHAR, the town VARCHAR / "
            "1|2024|2024-01-02|01|Köln/1 / 1|NULL|2024-01-03|2|100%");
  const TableScan scan = data_.Scan("t");
  EXPECT_THAT(scan.partition_columns, ElementsAre("year", "day", "code", "the town"));
  EXPECT_EQ(scan.partitions.at(0), "year=2024/day=2024-01-02/code=01/the%20town=K%C3%B6ln%2F1");
}

TEST_P(Partitioned, KeepsValuesThatNobodyEscaped) {
  Add("k=0/k=a=b?\\[*");
  EXPECT_EQ(data_.Show("k=0"), "a BIGINT, k VARCHAR / 1|a=b?\\[*");
}

TEST_P(Partitioned, ReplacesAColumnOfTheSameName) {
  Add("t/A=5/b=6");
  EXPECT_EQ(data_.Show("t"), "A BIGINT, b BIGINT / 5|6");
}

TEST_P(Partitioned, OpensOnlyThePartitionsThatAQueryNeeds) {
  for (const char* folder : {"t/k=1", "t/k=2", "t/k=3"}) Add(folder);
  const auto plan =
      TestFolder::Query(fmt::format("EXPLAIN FROM ({}) WHERE k = 2", data_.Scan("t").sql));
  EXPECT_THAT(plan.at(0).at(1).value(), HasSubstr("Scanning Files: 1/3"));
}

TEST(DataFolder, NeverTakesAColumnFromTheCachesPath) {
  TestFolder data("a=7");
  data.WriteParquet("t/k=1/1.parquet", "SELECT 1 AS a");
  EXPECT_THAT(data.Failure("t"), HasSubstr("a folder called a=..."));
}

TEST(DataFolder, FailsOnlyTheTableAtFault) {
  TestFolder data;
  for (const char* name :
       {"good.csv", "twice.csv", "Twice.json", "mixed/1.csv", "mixed/2.json", "keys/a=1/1.csv",
        "keys/2.csv", "delta/1.parquet", "delta/_delta_log/0.json", "iceberg/data/1.parquet",
        "iceberg/metadata/v1.metadata.json", "packed.csv.bz2", "broken.parquet", "loop/1.csv",
        "../secret.csv", "../elsewhere/t.csv"}) {
    data.Write(name, "a\n1\n");
  }
  ASSERT_EQ(::mkfifo((data.root() / "pipe.csv").c_str(), 0600), 0);
  fs::create_symlink("good.csv", data.root() / "alias.csv");
  fs::create_symlink("nowhere", data.root() / "dangling.csv");
  fs::create_symlink("../secret.csv", data.root() / "outside.csv");
  fs::create_symlink("../elsewhere", data.root() / "out.db");
  fs::create_symlink(".", data.root() / "loop/again");

  for (const auto& [table, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"twice", "twice.csv claims the same table name"},
           {"mixed", "mixes formats, as in 1.csv and 2.json"},
           {"keys", "have other keys"},
           {"delta", "Delta Lake"},
           {"iceberg", "Iceberg"},
           {"packed", ".bz2 compression is not supported"},
           {"broken", "broken.parquet"},
           {"pipe", "not a regular file"},
           {"dangling", "broken link"},
           {"outside", "leads outside the data folder"},
           {"loop", "more than 32 deep"},
       }) {
    EXPECT_TRUE(data.folder().HasTable("default", table)) << table;
    EXPECT_THAT(data.Failure(table), AllOf(HasSubstr(data.root()), HasSubstr(cause)));
  }
  EXPECT_THAT(data.folder().Tables("out"), IsEmpty());
  EXPECT_EQ(data.Show("good"), kOneRow);
  EXPECT_EQ(data.Show("alias"), kOneRow);
}

TEST(DataFolder, ReadsEachVersionOfAFileOnce) {
  TestFolder data;
  data.Write("bad.csv", "a,b\n1\n");
  data.Write("t/1.csv", kUntidy);
  data.AwaitSettled("t/1.csv");
  const std::string sql = data.Scan("t").sql;
  const std::string failure = data.Failure("bad");

  data.host().check_cancelled = Cancel;  // Any reading would call it.
  EXPECT_EQ(data.Scan("t").sql, sql);
  EXPECT_EQ(data.Failure("bad"), failure);

  data.host().check_cancelled = [] {};
  data.Write("t/2.csv", kUntidy);
  EXPECT_EQ(data.Show("t"), "a BIGINT / 1 / 1");
  EXPECT_EQ(data.CountCachedFiles(), 2);
}

TEST(DataFolder, KeepsAnOutdatedCopyForQueriesThatHaveBegun) {
  TestFolder data;
  data.Write("t.csv", kUntidy);
  const std::string sql = data.Scan("t").sql;
  data.Write("t.csv", "a\r2\r");
  EXPECT_EQ(data.Show("t"), "a BIGINT / 2");
  EXPECT_EQ(TestFolder::Query(sql), (TestFolder::Rows{{"1"}}));
}

TEST(DataFolder, LeavesNothingBehindWhereverItIsCancelled) {
  TestFolder data;
  data.Write("t.csv", kUntidy);
  data.AwaitSettled("t.csv");
  for (int allowed = 0;; ++allowed) {
    int left = allowed;
    const ScanHost host{TestFolder::Query, [&] {
                          if (left-- == 0) Cancel();
                        }};
    try {
      (void)data.folder().Scan("default", "t", host);
      ASSERT_GT(allowed, 0);
      break;
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::kCancelled);
    }
    ASSERT_EQ(data.CountCachedFiles(), 0);
  }
  EXPECT_EQ(data.Show("t"), kOneRow);
}

TEST(DataFolder, LetsOneStatementReadAFileWhileOthersWaitOrLeave) {
  TestFolder data;
  data.Write("other.csv", "a\n1\n");
  data.Write("t.csv", kUntidy);
  data.AwaitSettled("t.csv");
  std::latch reading(1);
  std::latch release(1);
  std::once_flag once;
  const ScanHost slow{TestFolder::Query, [&] {
                        std::call_once(once, [&] { reading.count_down(); });
                        release.wait();
                      }};
  auto first =
      std::async(std::launch::async, [&] { return data.folder().Scan("default", "t", slow)->sql; });
  reading.wait();
  auto second = std::async(std::launch::async, [&] { return data.Scan("t").sql; });
  EXPECT_THROW((void)data.folder().Scan("default", "t", {TestFolder::Query, Cancel}), Error);
  EXPECT_EQ(data.Show("other"), kOneRow);
  release.count_down();
  EXPECT_EQ(first.get(), second.get());
  EXPECT_EQ(data.CountCachedFiles(), 1);
}

}  // namespace
}  // namespace foxtail::worker
