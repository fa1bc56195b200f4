#include "frontends/flight_sql/client_table.h"

#include <arrow/record_batch.h>
#include <gmock/gmock.h>

#include <future>

#include "base/error_testing.h"
#include "base/eventually.h"
#include "base/files.h"
#include "engines/fake_engine.h"
#include "engines/settings.h"
#include "frontends/flight_sql/settings.h"
#include "gateway/settings.h"

namespace foxtail::frontends::flight_sql {
namespace {

using std::chrono::minutes;
using std::chrono::seconds;

class ClientsTest : public ::testing::Test {
 protected:
  ClientsTest() {
    engines::DeclareSettings(registry_);
    gateway::DeclareSettings(registry_);
    DeclareSettings(registry_);
    configuration_.Set(gateway::kMaxSessionsPerUser.key(), "2", "test");
    gateway_.emplace(
        configuration_, clock_,
        engines::Launchers{{"DUCKDB", std::make_shared<engines::FakeLauncher>(world_)}},
        folder_.path());
    surroundings_.emplace(configuration_, clock_, *gateway_, 1000);
    table_.emplace(*surroundings_, [this] { return peers_; });
  }

  // A client that has made one call, which opened its session.
  ClientPtr Connect(const std::string& peer, bool keeps_token = true,
                    const std::string& login = "ann", const Wishes& wishes = {}) {
    peers_.insert(peer);
    ClientPtr client = table_->Add(login, "127.0.0.1", wishes);
    client->Enter(peer, keeps_token);
    std::ignore = table_->SessionOf(*client, {})->Describe({});
    client->Leave();
    return client;
  }

  ExecutionPtr Run(Client& client, const std::string& sql, std::int64_t runs = 0) {
    Parameters parameters;
    if (runs > 0) {
      parameters.batches.emplace(1, MakeBatch(TextSchema({"x"}), std::vector<Row>(runs)));
      parameters.rows = runs;
    }
    return std::make_shared<Execution>(*gateway_, client.Session({}),
                                       gateway::StatementRequest{.sql = sql}, parameters);
  }

  static std::int64_t CountRows(Execution& execution) {
    std::int64_t rows = 0;
    while (const BatchPtr batch = execution.Next({})) rows += batch->num_rows();
    return rows;
  }

  void Pass(Duration time) {
    clock_.Advance(time);
    gateway_->Sweep();
    table_->Sweep();
  }

  SettingRegistry registry_;
  Configuration configuration_{registry_};
  ManualClock clock_;
  TemporaryFolder folder_;
  engines::FakeWorld world_;
  std::set<std::string> peers_;
  std::optional<gateway::Gateway> gateway_;
  std::optional<Surroundings> surroundings_;
  std::optional<ClientTable> table_;
};

TEST_F(ClientsTest, EndsASessionSoonAfterItsConnectionIsLost) {
  const ClientPtr gone = Connect("a");
  const ClientPtr idle = Connect("b");
  peers_.erase("a");
  Pass(seconds(29));
  EXPECT_EQ(gateway_->session_count(), 2);
  Pass(seconds(1));
  EXPECT_THAT([&] { gone->CheckNotEnded(); }, FailsWith("connection was lost"));
  EXPECT_NO_THROW(idle->CheckNotEnded());
  EXPECT_EQ(gateway_->session_count(), 1);
}

TEST_F(ClientsTest, KeepsASessionThatIsToOutliveItsConnection) {
  Connect("a", true, "ann", {.settings = {{gateway::kCloseOnDisconnect.key(), "false"}}});
  peers_.clear();
  Pass(minutes(1));
  EXPECT_EQ(gateway_->session_count(), 1);
}

TEST_F(ClientsTest, KeepsASessionWhoseIdleConnectionGrpcHasClosedUntilItExpires) {
  const ClientPtr client = Connect("a");
  Pass(minutes(30));
  peers_.clear();
  Pass(minutes(60));
  EXPECT_EQ(gateway_->session_count(), 1);
  Pass(std::chrono::hours(6));
  EXPECT_THAT([&] { table_->Find(client->id())->CheckNotEnded(); }, FailsWith("idle for too long"));
  Pass(std::chrono::hours(6));
  EXPECT_EQ(table_->Find(client->id()), nullptr);
}

TEST_F(ClientsTest, AtALimitEndsOnlyThatUsersDisconnectedSessions) {
  const ClientPtr bobs = Connect("x", true, "bob");
  const ClientPtr first = Connect("a");
  const ClientPtr second = Connect("b");
  peers_.erase("x");
  EXPECT_THAT([&] { Connect("c"); }, FailsWith(gateway::kMaxSessionsPerUser.key()));
  peers_.erase("a");
  Connect("c");
  EXPECT_TRUE(first->activity().ended);
  EXPECT_FALSE(second->activity().ended);
  EXPECT_FALSE(bobs->activity().ended);
}

TEST_F(ClientsTest, AClientThatKeepsNoTokenHoldsOneSessionAndNotForLong) {
  for (int i = 0; i < 5; ++i) Connect("a", false);
  EXPECT_EQ(gateway_->session_count(), 1);
  Pass(seconds(30));
  EXPECT_EQ(gateway_->session_count(), 0);
}

TEST_F(ClientsTest, BoundsTheClientsThatHaveNoSession) {
  const ClientPtr working = Connect("a");
  const ClientPtr signed_in = table_->Add("ann", "", {});
  signed_in->Enter("b", true);
  signed_in->Leave();
  const ClientPtr passing = table_->Add("ann", "", {});
  Pass(seconds(1));
  for (std::size_t i = 0; i < ClientTable::kMaxWithoutSession; ++i) {
    std::ignore = table_->Add("ann", "", {});
  }
  EXPECT_EQ(table_->Find(passing->id()), nullptr);
  EXPECT_EQ(table_->Find(signed_in->id()), signed_in);
  EXPECT_EQ(table_->Find(working->id()), working);
}

TEST_F(ClientsTest, StopsAQueryWhoseResultNobodyReads) {
  const ClientPtr client = Connect("a");
  Holdings& holdings = client->holdings();
  const std::string unread = holdings.AddResult(Run(*client, "100"));
  const ExecutionPtr slow = holdings.BeginReading(holdings.AddResult(Run(*client, "100")));
  ASSERT_TRUE(Eventually([&] { return world_.open_streams == 2; }));
  Pass(minutes(5));
  EXPECT_THAT([&] { std::ignore = holdings.FindResult(unread); }, FailsWith("Invalid ticket"));
  EXPECT_TRUE(Eventually([&] { return world_.open_streams == 1; }));
  EXPECT_EQ(CountRows(*slow), 100);
}

TEST_F(ClientsTest, TheOldestUnreadResultMakesRoom) {
  const ClientPtr client = Connect("a");
  Holdings& holdings = client->holdings();
  std::vector<std::string> handles(Holdings::kMaxUnreadResults + 1);
  for (std::string& handle : handles) handle = holdings.AddResult(Run(*client, "1"));
  EXPECT_THAT([&] { std::ignore = holdings.FindResult(handles[0]); }, FailsWith("Invalid ticket"));
  EXPECT_EQ(CountRows(*holdings.BeginReading(handles[1])), 1);
}

TEST_F(ClientsTest, BoundsPreparedStatementsByNumberAndSize) {
  const ClientPtr client = Connect("a");
  Holdings& holdings = client->holdings();
  const std::string large = holdings.AddStatement({.sql = std::string(1500, 'x')});
  EXPECT_THAT([&] { holdings.Bind(large, {.bytes = 501}); }, FailsWith("2000 bytes"));
  holdings.Bind(large, {.bytes = 500});
  holdings.RemoveStatement(large);
  const auto add = [&] { std::ignore = holdings.AddStatement({.sql = "12"}); };
  for (std::size_t i = 0; i < Holdings::kMaxStatements; ++i) add();
  EXPECT_THAT(add, FailsWith("1000 prepared statements"));
}

TEST_F(ClientsTest, RunsAStatementForEachRowOfParameters) {
  const ClientPtr client = Connect("a");
  EXPECT_EQ(CountRows(*Run(*client, "25", 3)), 75);
  EXPECT_EQ(CountRows(*Run(*client, "0", 3)), 0);
}

TEST_F(ClientsTest, AFailedResultStaysFailed) {
  const ClientPtr client = Connect("a");
  world_.fetches_fail = true;
  const ExecutionPtr execution = Run(*client, "25", 3);
  for (int i = 0; i < 2; ++i) {
    EXPECT_THAT([&] { CountRows(*execution); }, FailsWith("half-way\nThat was row 1 of 3"));
  }
}

TEST_F(ClientsTest, ACancelThatIsTooLateForOneRunStopsTheRest) {
  const ClientPtr client = Connect("a");
  world_.commits.Set(false);
  const ExecutionPtr execution = Run(*client, "write", 3);
  ASSERT_TRUE(Eventually([&] { return world_.commits.waiting == 1; }));
  EXPECT_EQ(execution->Cancel(), Execution::Cancellation::kUnderWay);
  world_.commits.Set(true);
  EXPECT_THAT([&] { execution->Await({}); }, FailsWith("The first 1 of 3 rows"));
}

TEST_F(ClientsTest, AStopEndsTheWaitForTheFirstRowsAndForLaterOnes) {
  const ClientPtr client = Connect("a");
  for (engines::Gate* gate : {&world_.statements, &world_.fetches}) {
    gate->Set(false);
    const ExecutionPtr execution = Run(*client, "25");
    std::stop_source stop;
    auto next = std::async(std::launch::async, [&] { return execution->Next(stop.get_token()); });
    ASSERT_TRUE(Eventually([&] { return gate->waiting == 1; }));
    stop.request_stop();
    EXPECT_THROW(next.get(), Error);
    EXPECT_TRUE(Eventually([&] { return gate->waiting == 0; }));
    gate->Set(true);
  }
}

}  // namespace
}  // namespace foxtail::frontends::flight_sql
