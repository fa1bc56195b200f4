#include "gateway/history/history.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "gateway/history/settings.h"

namespace foxtail::gateway::history {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::Optional;

TEST(FingerprintTest, LeavesOutWhatChangesFromRunToRun) {
  const std::pair<const char*, const char*> cases[] = {
      {"SELECT a,B FROM  db.T /* run 7 */ WHERE x>=1.5e3; -- end",
       "select a, b from db.t where x >= ?"},
      {"select * from t where a in (1, -2, 'x', NULL) and b = -3",
       "select * from t where a in (?) and b = ?"},
      {"INSERT INTO t VALUES (1, 'a'), (2, null),(3, 'c')", "insert into t values (?)"},
      {"values (1, date '2026-01-01'), (2, date '2026-01-02')", "values (?, date ?)"},
      {"select a - 1, t2.c3, x::int from t2 where a is not null or b <> true",
       "select a - ?, t2.c3, x :: int from t2 where a is not null or b <> ?"},
      {"select `A b`, \"c\", 'it''s' 'more', $$x$$ from t where d = ?",
       "select `a b`, \"c\", ? from t where d = ?"},
      {"select MAX (hash(a)), (b) from f(1)", "select max(hash(a)), (b) from f(?)"},
      {"select 'never closed", "select ?"},
      {")) select", ")) select"},
  };
  for (const auto& [sql, expected] : cases) EXPECT_EQ(WithoutLiterals(sql, false), expected);
  EXPECT_EQ(WithoutLiterals("select \"secret\"", true), "select ?");
}

TEST(FingerprintTest, IsSharedByThoseWhoShareAnEngine) {
  const auto id = [](const char* sql, const char* engine) {
    return Fingerprint::Of(sql, engines::EngineKey::Parse(engine)).id;
  };
  const std::string anns = id("SELECT 1 FROM t", "DUCKDB/USER/ann");
  EXPECT_EQ(anns, id("select 2 from T", "DUCKDB/CONNECTION/ann/etl"));
  EXPECT_NE(anns, id("SELECT 1 FROM u", "DUCKDB/USER/ann"));
  for (const char* other : {"DUCKDB/USER/bob", "DUCKDB/GROUP/ann", "SPARK_SQL/USER/ann"}) {
    EXPECT_NE(anns, id("SELECT 1 FROM t", other));
  }
  const std::string padding(2 * Fingerprint::kMaxStatementBytes, 'x');
  EXPECT_NE(id((padding + " a").c_str(), "DUCKDB/SERVER"),
            id((padding + " b").c_str(), "DUCKDB/SERVER"));
}

class HistoryTest : public ::testing::Test {
 protected:
  static Fingerprint Named(const std::string& name) { return {name, "DUCKDB", "select " + name}; }

  static OperationReport Light(const std::string& user = "ann") {
    return {.origin = {.identity = {.user = user}},
            .outcome = Outcome::kSucceeded,
            .engine_time = 5ms,
            .usage = {.peak_memory_bytes = 100, .bytes_read = 7}};
  }

  static OperationReport Fatal() {
    OperationReport report = Light();
    report.outcome = Outcome::kFailed;
    report.venue.died = true;
    return report;
  }

  void KeepUp(History& history) {
    clock_.Advance(History::kUpkeepInterval);
    history.Sync();
  }

  TemporaryFolder folder_;
  metadata::Database database_{folder_.path() / "metadata.sqlite"};
  ManualClock clock_;
  History history_{database_, {{kMaxRecords.key(), "3"}, {kLightRuns.key(), "2"}}, clock_};
};

TEST_F(HistoryTest, EachThresholdSaysWhy) {
  const auto why = [&](const std::string& name, const auto& change) {
    OperationReport report = Light();
    change(report);
    history_.Add(Named(name), report, true);
    return history_.WhyHeavy(name);
  };
  EXPECT_EQ(why("light", [](auto& run) { run.engine_time = 599s; }), std::nullopt);
  EXPECT_THAT(why("slow", [](auto& run) { run.engine_time = 600s; }),
              Optional(HasSubstr("600.0 s (foxtail.history.heavy.time)")));
  EXPECT_THAT(why("large", [](auto& run) { run.usage.peak_memory_bytes = 5LL << 30; }),
              Optional(HasSubstr("5.0 GiB of memory")));
  EXPECT_THAT(why("wide", [](auto& run) { run.usage.bytes_read = 100LL << 30; }),
              Optional(HasSubstr("read 100.0 GiB")));
  EXPECT_THAT(why("greedy", [](auto& run) { run.usage.out_of_memory = true; }),
              Optional(HasSubstr("ran out of memory")));
  history_.Add(Named("fixed"), Fatal(), false);
  EXPECT_EQ(history_.WhyHeavy("fixed"), std::nullopt);
}

TEST_F(HistoryTest, OnlyLightRunsInARowThatSucceedClearAStatement) {
  OperationReport cancelled = Light();
  cancelled.outcome = Outcome::kCancelled;
  for (const OperationReport& run : {Fatal(), Light(), Fatal(), Light("bob"), cancelled}) {
    history_.Add(Named("q"), run, true);
    KeepUp(history_);
    EXPECT_THAT(history_.WhyHeavy("q"), Optional(HasSubstr("an engine died")));
  }
  history_.Add(Named("q"), Light(), true);
  KeepUp(history_);
  EXPECT_EQ(history_.WhyHeavy("q"), std::nullopt);
}

TEST_F(HistoryTest, AddsUpRunsAndFilters) {
  OperationReport larger = Fatal();
  larger.usage.peak_memory_bytes = 900;
  history_.Add(Named("a_b"), larger, true);
  history_.Sync();
  history_.Add(Named("a_b"), Light(), true);
  history_.Add(Named("axb"), Light("bob"), true);
  history_.Add(Named("axb"), Light("bob"), true);

  const History::Listing found = history_.List({.text = "A_B"});
  ASSERT_EQ(found.total, 1);
  const Record& record = found.records[0];
  EXPECT_EQ(std::tuple(record.runs, record.failures, record.total_millis, record.last_outcome),
            std::tuple(2, 1, 10, "succeeded"));
  EXPECT_EQ(record.last.usage.peak_memory_bytes, 100);
  EXPECT_EQ(record.highest.usage.peak_memory_bytes, 900);
  EXPECT_THAT(history_.List({.user = "bob"}).records, ElementsAre(Field(&Record::runs, 2)));
  EXPECT_THAT(history_.List({.only_heavy = true}).records,
              ElementsAre(Field(&Record::user, "ann")));
  EXPECT_THAT(history_.List({.order = Filter::Order::kMemory, .from = 1}).records,
              ElementsAre(Field(&Record::user, "bob")));
}

TEST_F(HistoryTest, AnotherGatewayLearnsAndForgets) {
  History other(database_, {}, clock_);
  history_.Add(Named("q"), Fatal(), true);
  history_.Sync();
  KeepUp(other);
  EXPECT_TRUE(other.WhyHeavy("q"));
  EXPECT_TRUE(other.Forget("q"));
  EXPECT_FALSE(other.WhyHeavy("q"));
  EXPECT_FALSE(other.Forget("q"));
  KeepUp(history_);
  EXPECT_FALSE(history_.WhyHeavy("q"));
}

TEST_F(HistoryTest, AFloodOfLightStatementsDoesNotPushOutAHeavyOne) {
  for (std::size_t i = 0; i < History::kMaxPending + 5; ++i) {
    history_.Add(Named(std::to_string(i)), Light(), true);
  }
  history_.Add(Named("q"), Fatal(), true);
  EXPECT_EQ(history_.List({}).total, History::kMaxPending + 1);
  for (const char* later : {"x", "y", "z"}) history_.Add(Named(later), Light(), true);
  KeepUp(history_);
  EXPECT_EQ(history_.List({}).total, 3);
  EXPECT_TRUE(history_.WhyHeavy("q"));
}

TEST_F(HistoryTest, AHeavyStatementIsDroppedOnceItIsOld) {
  history_.Add(Named("q"), Fatal(), true);
  history_.Sync();
  database_.Run("UPDATE statement_history SET last_run = 1");
  KeepUp(history_);
  EXPECT_EQ(history_.List({}).total, 0);
  EXPECT_FALSE(history_.WhyHeavy("q"));
}

TEST_F(HistoryTest, WhatCannotBeSavedIsKeptAndStillCounts) {
  database_.Run("ALTER TABLE heavy_statements RENAME TO away");
  history_.Add(Named("q"), Fatal(), true);
  KeepUp(history_);
  history_.Add(Named("q"), Light(), true);
  KeepUp(history_);
  EXPECT_TRUE(history_.WhyHeavy("q"));
  database_.Run("ALTER TABLE away RENAME TO heavy_statements");
  EXPECT_THAT(history_.List({.only_heavy = true}).records, ElementsAre(Field(&Record::runs, 2)));
}

}  // namespace
}  // namespace foxtail::gateway::history
