#include "monitoring/monitor.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/eventually.h"
#include "base/files.h"
#include "engines/fake_engine.h"
#include "engines/settings.h"
#include "gateway/settings.h"
#include "monitoring/metrics.h"
#include "monitoring/settings.h"

namespace foxtail::monitoring {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

constexpr Duration kLease = 10s;

SettingRegistry Declared() {
  SettingRegistry registry;
  engines::DeclareSettings(registry);
  gateway::DeclareSettings(registry);
  return registry;
}

class MonitorTest : public ::testing::Test {
 protected:
  MonitorTest() { gateway_.engines().Watch(metrics_); }
  ~MonitorTest() override { database_answers_.Set(true); }

  batches::Backlog Backlog() {
    ++questions_;
    database_answers_.Pass({});
    if (database_fails_) throw Error(ErrorKind::kUnavailable, "postgres://secret is away");
    return {.count = 3, .oldest_age = 1500ms};
  }

  gateway::OpenedSession Open(const gateway::ClientSettings& settings = {}) {
    return gateway_.OpenSession(
        {.login = "ann", .address = "::1", .settings = settings, .client = {.frontend = "rest"}});
  }

  [[nodiscard]] bool Exposes(const std::string& line) const {
    return monitor_.Exposition().find('\n' + line + '\n') != std::string::npos;
  }

  const SettingRegistry registry_ = Declared();
  const Configuration configuration_{registry_};
  const Settings settings_ = {{kSampleInterval.key(), "200"}};
  TemporaryFolder folder_;
  ManualClock clock_;
  engines::FakeWorld world_;
  engines::Gate database_answers_;
  std::atomic<bool> database_fails_{false};
  std::atomic<int> questions_{0};
  metadata::Database database_{folder_.path() / "db"};
  metadata::Membership membership_{database_, clock_, {.id = "only"}, kLease};
  const engines::Launchers launchers_ = {
      {"DUCKDB", std::make_shared<engines::FakeLauncher>(world_)}};
  Metrics metrics_{clock_, launchers_};
  gateway::Gateway gateway_{configuration_,         clock_, launchers_, folder_.path(), {}, {}, {},
                            {.observer = &metrics_}};
  Monitor monitor_{{settings_, clock_, metrics_, gateway_, membership_,
                    [] { return batches::Load{.starting = 1, .running = 4}; },
                    [this] { return Backlog(); }}};
};

TEST_F(MonitorTest, IsAliveUntilTheSweepsStop) {
  clock_.Advance(Monitor::kLongestStall - 1ms);
  EXPECT_TRUE(monitor_.Liveness().ok());
  clock_.Advance(1ms);
  EXPECT_THAT(monitor_.Liveness().reasons, ElementsAre("stalled"));
  monitor_.Sweep();
  EXPECT_TRUE(monitor_.Liveness().ok());
}

TEST_F(MonitorTest, GivesEveryReasonForNotBeingReady) {
  EXPECT_THAT(monitor_.Readiness().reasons, IsEmpty());
  clock_.Advance(kLease);
  gateway_.BeginDrain();
  EXPECT_THAT(monitor_.Readiness().reasons, ElementsAre("draining", "lease"));
  membership_.Renew();
  EXPECT_THAT(monitor_.Readiness().reasons, ElementsAre("draining"));
  EXPECT_TRUE(Exposes(R"(foxtail_unready{reason="draining"} 1)"));
}

TEST_F(MonitorTest, LeavesTheQueueOutWhileTheDatabaseIsAway) {
  EXPECT_TRUE(Exposes("foxtail_batch_queue_oldest_age_seconds 1.5"));
  database_fails_ = true;
  ASSERT_TRUE(Eventually([&] { return !monitor_.Readiness().ok(); }));
  EXPECT_THAT(monitor_.Readiness().reasons, ElementsAre("database"));
  EXPECT_THAT(monitor_.Exposition(), Not(HasSubstr("foxtail_batch_queue_depth")));
  monitor_.Sweep();
  EXPECT_EQ(monitor_.SamplesAfter().at(0).queued_batches, std::nullopt);

  database_fails_ = false;
  EXPECT_TRUE(Eventually([&] { return Exposes("foxtail_batch_queue_depth 3"); }));
}

TEST_F(MonitorTest, NeitherWaitsForAStalledDatabaseNorAsksItAgain) {
  database_answers_.Set(false);
  ASSERT_TRUE(Eventually([&] { return database_answers_.waiting == 1; }));
  const int before = questions_;
  EXPECT_TRUE(Exposes(R"(foxtail_batches{state="running"} 4)"));
  EXPECT_TRUE(monitor_.Readiness().ok());
  monitor_.Sweep();
  EXPECT_EQ(questions_, before);
}

TEST_F(MonitorTest, SamplesOnceForEachInterval) {
  const gateway::OpenedSession opened = Open();
  std::ignore = opened.launch->AwaitSchema();
  world_.statements.Set(false);
  const gateway::OperationPtr running = gateway_.Execute(opened.session, {.sql = "1"});
  monitor_.Sweep();
  monitor_.Sweep();
  ASSERT_THAT(monitor_.SamplesAfter(), SizeIs(1));
  const Sample first = monitor_.SamplesAfter().front();
  EXPECT_EQ(first.time_millis % 200, 0);
  EXPECT_EQ(first.sessions, 1);
  EXPECT_EQ(first.running_operations, 1);
  EXPECT_EQ(first.engines, 1);
  EXPECT_EQ(first.running_batches, 5);
  EXPECT_EQ(first.queued_batches, 3);

  running->Fail({ErrorKind::kSql, "no"});
  clock_.Advance(2s);
  monitor_.Sweep();
  monitor_.Sweep();
  const std::vector<Sample> later = monitor_.SamplesAfter(first.time_millis);
  ASSERT_THAT(later, SizeIs(1));
  EXPECT_EQ(later.front().running_operations, 0);
  EXPECT_EQ(later.front().failures_per_second, 0.5);
}

TEST_F(MonitorTest, CountsEachLaunchOnceByHowItEnded) {
  const auto launches = [](std::string_view outcome, int count) {
    return fmt::format(R"(foxtail_engine_launches_total{{engine_type="DUCKDB",outcome="{}"}} {})",
                       outcome, count);
  };
  const auto launching = [&](const gateway::ClientSettings& settings) {
    EXPECT_TRUE(Eventually([&] { return world_.launches.waiting == 0; }));
    gateway::OpenedSession opened = Open(settings);
    EXPECT_TRUE(Eventually([&] { return world_.launches.waiting == 1; }));
    return opened;
  };
  world_.launches.Set(false);
  gateway_.CloseSession(
      launching({{engines::kShareLevel.key(), "CONNECTION"}}).session->handle().id, "it left");
  EXPECT_TRUE(Eventually([&] { return Exposes(launches("abandoned", 1)); }));

  launching({{engines::kLaunchTimeout.key(), "PT1S"}});
  EXPECT_TRUE(Exposes(R"(foxtail_engines{engine_type="DUCKDB",state="starting"} 1)"));
  clock_.Advance(1s);
  gateway_.Sweep();

  const gateway::OpenedSession opened = launching({});
  clock_.Advance(2s);
  world_.launches.Set(true);
  std::ignore = opened.launch->AwaitSchema();
  EXPECT_TRUE(Exposes(R"(foxtail_engine_launch_duration_seconds_sum{engine_type="DUCKDB"} 2)"));
  for (const char* outcome : {"abandoned", "timed_out", "started"}) {
    EXPECT_TRUE(Exposes(launches(outcome, 1))) << outcome;
  }
  EXPECT_TRUE(Exposes(launches("failed", 0)));
}

}  // namespace
}  // namespace foxtail::monitoring
