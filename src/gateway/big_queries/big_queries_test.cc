#include "base/error_testing.h"
#include "base/eventually.h"
#include "gateway/big_queries/mobility.h"
#include "gateway/gateway_testing.h"
#include "gateway/history/history.h"

namespace foxtail::gateway::big_queries {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Pair;

TEST(MobilityTest, OnlyWhatLeavesItsSessionAloneCanMove) {
  for (const char* sql :
       {"/* c */ ((select 1))", "FROM t", "WITH a AS (SELECT 'insert') TABLE a"}) {
    EXPECT_EQ(MobilityOf(sql), Mobility::kRead) << sql;
  }
  for (const char* sql :
       {"insert overwrite t select 1", "WITH a AS (SELECT 1) INSERT INTO t TABLE a",
        "CREATE OR REPLACE TABLE db.t AS SELECT temp FROM u", "MERGE INTO t", "DELETE FROM t"}) {
    EXPECT_EQ(MobilityOf(sql), Mobility::kWrite) << sql;
  }
  for (const char* sql : {"", "(", "USE db", "BEGIN", "CACHE TABLE t", "SHOW TABLES", "CREATE",
                          "CREATE TEMP TABLE t AS SELECT 1", "CREATE TABLE temp.t AS SELECT 1",
                          "CREATE OR REPLACE TEMPORARY VIEW v AS SELECT 1", "EXPLAIN SELECT 1",
                          "SELECT setseed(0.5)"}) {
    EXPECT_EQ(MobilityOf(sql), Mobility::kFixed) << sql;
  }
}

TEST(MobilityTest, ATemporaryNameHoldsAStatementHoweverItIsWritten) {
  const engines::SessionState state{.temporary_names = {"my view", "v"}};
  for (const char* sql : {"FROM V", "FROM `My View`", "SELECT getvariable('v')",
                          "FROM IDENTIFIER(?)", "FROM query_table('my ' || 'view')"}) {
    EXPECT_NE(DependencyOf({.sql = sql}, state), "") << sql;
  }
  EXPECT_EQ(DependencyOf({.sql = "SELECT query FROM v2 -- v"}, state), "");
  EXPECT_EQ(DependencyOf({.sql = "FROM IDENTIFIER(?)"}, {}), "");
  EXPECT_EQ(DependencyOf({.sql = "FROM t"}, {.tie = "a transaction"}), "a transaction");
}

class BigQueryTest : public GatewayTest {
 protected:
  ~BigQueryTest() override { gateway_.reset(); }

  void Start(const ClientSettings& settings = {}) { GatewayTest::Start(settings, {&history_}); }

  OperationPtr StartBig(const SessionPtr& session) {
    return gateway_->Execute(session, {.sql = "SELECT 25", .overlay = {{kBigQuery.key(), "true"}}});
  }

  OperationReport RunToEnd(const SessionPtr& session, const std::string& sql = "SELECT 5") {
    const OperationPtr operation = gateway_->Execute(session, {.sql = sql});
    std::ignore = operation->Fetch(Orientation::kNext, 100);
    return operation->Report();
  }

  static bool IsWaiting(const OperationPtr& operation) {
    return operation->log().Lines().back().starts_with("Waiting for another moved statement");
  }

  metadata::Database database_{folder_.path() / "metadata.sqlite"};
  history::History history_{database_, {}, clock_};
};

TEST_F(BigQueryTest, AHeavyStatementMovesWithItsSettingsAndDatabase) {
  Start();
  const SessionPtr session = Open();
  world_.statement_memory = 5LL << 30;
  EXPECT_EQ(RunToEnd(session).venue.engine_name, "DUCKDB/USER/ann/default");

  std::ignore = Finished(session, "SET later=yes");
  world_.state = {.database = "sales", .options = {{"inner", "too"}}};
  engines::SessionSpec seen;
  world_.on_open = [&](const engines::SessionSpec& spec) { seen = spec; };
  const Venue venue = RunToEnd(session, "select 7").venue;
  EXPECT_EQ(venue.engine_name, "DUCKDB/CONNECTION/ann/big-query");
  EXPECT_THAT(venue.why_moved, HasSubstr("5.0 GiB of memory"));
  EXPECT_EQ(seen.database, "sales");
  EXPECT_THAT(seen.options, Contains(Pair("later", "yes")));
  EXPECT_THAT(seen.options, Contains(Pair("inner", "too")));

  EXPECT_EQ(RunToEnd(session).venue.engine_id, venue.engine_id);
  SweepAfter(61s);
  EXPECT_EQ(gateway_->engine_count(), 1);
}

TEST_F(BigQueryTest, ADeathCountsButNeitherADismissalNorTheWaitForALaunch) {
  Start({{engines::kLaunchTimeout.key(), "0"}});
  world_.launches.Set(false);
  const OperationPtr first =
      gateway_->Execute(gateway_->OpenSession({.login = "ann"}).session, {.sql = "SELECT 5"});
  clock_.Advance(1h);
  world_.launches.Set(true);
  std::ignore = first->Fetch(Orientation::kNext, 100);
  EXPECT_EQ(first->Report().engine_time, 0s);

  for (const bool dismissed : {true, false}) {
    const SessionPtr session = Open();
    world_.statements.Set(false);
    const OperationPtr doomed = gateway_->Execute(session, {.sql = "SELECT 5"});
    ASSERT_TRUE(Eventually([&] { return world_.statements.waiting == 1; }));
    if (dismissed) gateway_->engines().Dismiss({session->placement()}, true);
    world_.engines_are_dead = true;
    world_.statements.Set(true);
    EXPECT_THAT(Fetching(doomed), FailsWith("the engine has gone"));
    gateway_->Sweep();
    world_.engines_are_dead = false;
    EXPECT_EQ(RunToEnd(Open()).venue.why_moved,
              dismissed ? "" : "it was running when an engine died");
  }
}

TEST_F(BigQueryTest, OneThatGetsNoEngineFailsAndSparesTheSharedOne) {
  Start();
  const SessionPtr session = Open();
  world_.launches_fail = true;
  EXPECT_THAT(Fetching(StartBig(session)), FailsWith("CONNECTION/ann/big-query failed to start"));
  EXPECT_EQ(world_.open_streams, 0);
}

TEST_F(BigQueryTest, MovedStatementsTakeTurnsAndOneUserCannotHoldUpAnother) {
  Start({{kMaxMoved.key(), "2"}, {kMaxMovedPerUser.key(), "1"}});
  const SessionPtr ann = Open();
  const OperationPtr first = StartBig(ann);
  std::ignore = first->AwaitSchema();
  const OperationPtr impatient = StartBig(ann);
  ASSERT_TRUE(Eventually([&] { return IsWaiting(impatient); }));
  const OperationPtr second = StartBig(ann);
  ASSERT_TRUE(Eventually([&] { return IsWaiting(second); }));
  const OperationPtr bobs = StartBig(Open("bob"));
  std::ignore = bobs->AwaitSchema();
  const OperationPtr third = StartBig(Open("cy"));
  ASSERT_TRUE(Eventually([&] { return IsWaiting(third); }));

  impatient->Cancel();
  gateway_->CloseOperation(first->handle().id);
  std::ignore = second->AwaitSchema();
  EXPECT_TRUE(third->running());
  EXPECT_EQ(bobs->Fetch(Orientation::kNext, 100).rows, 25);
  std::ignore = third->AwaitSchema();
}

TEST_F(BigQueryTest, TheSettingIsNoWayRoundALockedShareLevel) {
  Start({{kRestrictList.key(), engines::kShareLevel.key()}});
  const auto refused = FailsWith("lets no client change foxtail.engine.share.level");
  EXPECT_THAT([&] { StartBig(Open()); }, refused);
  EXPECT_THAT(
      [&] {
        std::ignore =
            gateway_->OpenSession({.login = "ann", .settings = {{kBigQuery.key(), "true"}}});
      },
      refused);
}

}  // namespace
}  // namespace foxtail::gateway::big_queries
