#include "frontends/spark_connect/frontend.h"

#include <gmock/gmock.h>

#include "base/eventually.h"
#include "base/files.h"
#include "engines/fake_engine.h"
#include "engines/settings.h"
#include "frontends/spark_connect/fields.h"
#include "frontends/spark_connect/settings.h"
#include "frontends/spark_connect/statuses.h"
#include "gateway/settings.h"

namespace foxtail::frontends::spark_connect {
namespace {

using namespace std::chrono_literals;
using protocols::GrpcCall;
using protocols::GrpcCode;
using protocols::GrpcStatus;
using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kId = "01234567-89ab-cdef-0123-456789abcdef";
constexpr const char* kOtherId = "11111111-2222-4333-8444-555555555555";

std::string From(const std::string& user, const std::string& id = kId) {
  return BytesField(1, id) + BytesField(2, BytesField(1, user));
}

std::string Plan(const std::string& operation_id = kId) {
  const std::string reattachable = BytesField(5, BytesField(1, IntegerField(1, 1)));
  return From("ann") + OperationIdField(operation_id) + reattachable;
}

std::string AboutThePlan() { return From("ann") + BytesField(3, kId); }

// Answers a call with the names in its requests. A plan says that it has begun, waits at a gate,
// and gives `batches` of 1 MB.
class FakeSpark {
 public:
  [[nodiscard]] std::shared_ptr<GrpcCall> Start(const std::string& method) const {
    return channel_.Start(method);
  }

  engines::Gate plans;
  std::atomic<int> batches{0};
  std::atomic<int> batches_sent{0};
  std::atomic<int> interrupts{0};

 private:
  GrpcStatus Serve(protocols::GrpcServerCall& call) {
    const Method method = MethodAt(call.method());
    std::string names;
    while (const auto request = call.Read()) {
      const Envelope envelope = ReadEnvelope(method, *request);
      names += envelope.user + "/" + envelope.session_id + ";";
    }
    if (method == Method::kInterrupt) ++interrupts;
    call.Write(BytesField(1, names));
    if (method != Method::kExecutePlan && method != Method::kReattachExecute) return {};
    plans.Pass(call.stop_token());
    for (; batches_sent < batches; ++batches_sent) {
      if (!call.Write(BytesField(2, std::string(1 << 20, 'x')))) return {};
    }
    call.Write(BytesField(14, ""));
    return {};
  }

  protocols::GrpcServer server_{{"127.0.0.1", 0},
                                {.message_bytes = 1000, .calls = 100},
                                [this](auto& call) { return Serve(call); }};
  protocols::GrpcChannel channel_{server_.endpoint(), ""};
};

class FrontendTest : public ::testing::Test {
 protected:
  FrontendTest() {
    engines::DeclareSettings(registry_);
    gateway::DeclareSettings(registry_);
    DeclareSettings(registry_);
    world_.relay = [this](const std::string& method) { return spark_.Start(method); };
  }

  void Start(const gateway::ClientSettings& settings = {}) {
    configuration_.Set(kPort.key(), "0", "test");
    for (const auto& [key, value] : settings) configuration_.Set(key, value, "test");
    gateway_.emplace(
        configuration_, clock_,
        engines::Launchers{{"SPARK_SQL", std::make_shared<engines::FakeLauncher>(world_)}},
        folder_.path());
    authenticator_.emplace(configuration_.gateway(), folder_.path(), clock_,
                           gateway_->authority().audit(), "secret");
    frontend_.emplace("127.0.0.1", *gateway_, *authenticator_, clock_, configuration_.gateway());
    channel_.emplace(frontend_->endpoint(), "");
  }

  std::unique_ptr<GrpcCall> Send(Method method, const std::string& request) {
    auto call = channel_->Start(PathOf(method));
    call->Write(request, true);
    return call;
  }

  // The names that Spark saw, or the failure's message.
  static std::string Outcome(GrpcCall& call) {
    std::string names;
    while (const auto reply = call.Read()) names += FindBytes(*reply, 1).value_or("");
    const GrpcStatus status = call.Finish();
    EXPECT_NE(status.code, GrpcCode::kUnavailable);
    return status.ok() ? names : status.message;
  }

  std::string Ask(Method method, const std::string& request) {
    return Outcome(*Send(method, request));
  }
  std::string Use(const std::string& user = "ann", const std::string& id = kId) {
    return Ask(Method::kAnalyzePlan, From(user, id));
  }
  static std::string Seen(const std::string& user = "ann") { return user + "/" + kId + ";"; }

  std::unique_ptr<GrpcCall> RunningPlan() {
    spark_.plans.Set(false);
    auto call = Send(Method::kExecutePlan, Plan());
    EXPECT_TRUE(call->Read());
    return call;
  }

  void SweepAfter(Duration time) {
    clock_.Advance(time);
    gateway_->Sweep();
    frontend_->Sweep();
  }

  SettingRegistry registry_;
  Configuration configuration_{registry_};
  ManualClock clock_;
  FakeSpark spark_;
  engines::FakeWorld world_;
  TemporaryFolder folder_;
  std::optional<gateway::Gateway> gateway_;
  std::optional<security::Authenticator> authenticator_;
  std::optional<Frontend> frontend_;
  std::optional<protocols::GrpcChannel> channel_;
};

TEST_F(FrontendTest, FirstCallsOpenOneSessionForEachLogin) {
  Start();
  world_.launches.Set(false);
  const auto first = Send(Method::kAnalyzePlan, From("ann"));
  const auto second = Send(Method::kAnalyzePlan, From("ann"));
  const auto bobs = Send(Method::kAnalyzePlan, From("bob"));
  ASSERT_TRUE(Eventually([&] { return world_.launches.waiting == 2; }));
  world_.launches.Set(true);
  EXPECT_EQ(Outcome(*first), Seen());
  EXPECT_EQ(Outcome(*second), Seen());
  EXPECT_EQ(Outcome(*bobs), Seen("bob"));
  EXPECT_EQ(world_.open_sessions, 2);
}

TEST_F(FrontendTest, EveryMessageGoesInTheSessionsName) {
  Start({{"___ann___.foxtail.session.proxy.user", "etl"}});
  const auto call = channel_->Start(PathOf(Method::kAddArtifacts));
  call->Write(From("ann"), false);
  call->Write(From("bob", kOtherId), false);
  call->Write("", true);
  EXPECT_EQ(Outcome(*call), Seen("etl") + Seen("etl") + Seen("etl"));
}

TEST_F(FrontendTest, CallsAboutAnUnknownSessionStartNoEngine) {
  Start();
  for (const Method method : {Method::kInterrupt, Method::kReleaseExecute, Method::kReattachExecute,
                              Method::kFetchErrorDetails}) {
    EXPECT_THAT(Ask(method, AboutThePlan()), StartsWith("[INVALID_HANDLE.SESSION_NOT_FOUND]"));
  }
  EXPECT_EQ(Ask(Method::kReleaseSession, From("ann")), kId);
  EXPECT_THAT(Ask(Method::kExecutePlan, Plan() + BytesField(8, "from an earlier gateway")),
              StartsWith("[INVALID_HANDLE.SESSION_CHANGED]"));
  EXPECT_EQ(world_.launched, 0);
}

TEST_F(FrontendTest, ASessionThatEndedStaysSoAndSaysWhy) {
  Start();
  for (const char* user : {"ann", "bob", "cat"}) ASSERT_EQ(Use(user), Seen(user));
  Ask(Method::kReleaseSession, From("ann"));
  EXPECT_THAT(Use("ann"), AllOf(HasSubstr("SESSION_CLOSED"), HasSubstr("released")));
  SweepAfter(5h);
  ASSERT_EQ(Use("cat"), Seen("cat"));
  SweepAfter(1h);
  EXPECT_THAT(Use("bob"), AllOf(HasSubstr("SESSION_CLOSED"), HasSubstr("idle")));
  world_.engines_are_dead = true;
  EXPECT_THAT(Use("cat"), AllOf(HasSubstr("SESSION_CHANGED"), HasSubstr("engine")));
  world_.engines_are_dead = false;
  EXPECT_THAT(Use("cat"), HasSubstr("SESSION_CHANGED"));
  EXPECT_EQ(gateway_->session_count(), 0);
}

TEST_F(FrontendTest, AFailedLaunchIsReportedAndTriedAgainLater) {
  Start();
  world_.launches_fail = true;
  EXPECT_THAT(Use(), HasSubstr("the end of its log"));
  EXPECT_THAT(Use(), HasSubstr("the end of its log"));
  EXPECT_EQ(world_.launched, 1);
  EXPECT_EQ(gateway_->session_count(), 0);
  world_.launches_fail = false;
  SweepAfter(SessionTable::kLaunchFailureMemory);
  EXPECT_EQ(Use(), Seen());
}

TEST_F(FrontendTest, AClientThatLeavesKeepsNoEngineOfItsOwn) {
  Start({{"foxtail.engine.share.level", "CONNECTION"}});
  world_.launches.Set(false);
  auto call = Send(Method::kAnalyzePlan, From("ann"));
  ASSERT_TRUE(Eventually([&] { return world_.launches.waiting == 1; }));
  call.reset();
  EXPECT_TRUE(Eventually([&] { return world_.launches.waiting == 0; }));
  EXPECT_EQ(gateway_->session_count(), 0);

  world_.launches.Set(true);
  ASSERT_EQ(Use(), Seen());
  SweepAfter(4min);
  EXPECT_EQ(gateway_->session_count(), 1);
  SweepAfter(1min);
  EXPECT_TRUE(Eventually([&] { return world_.running == 0; }));
  EXPECT_THAT(Use(), HasSubstr(kExclusiveIdleTimeout.key()));
}

TEST_F(FrontendTest, ALockedEngineTypeIsRefused) {
  Start({{"___ann___.foxtail.session.conf.restrict.list", "kyuubi.engine.type"},
         {"___bob___.foxtail.session.conf.ignore.list", "foxtail.engine.*"},
         {"___cat___.foxtail.session.conf.restrict.list", "foxtail.engine.type"},
         {"___cat___.foxtail.engine.type", "SPARK_SQL"}});
  EXPECT_THAT(Use("ann"), HasSubstr("needs a SPARK_SQL engine, but foxtail.engine.type is DUCKDB"));
  EXPECT_THAT(Use("bob"), HasSubstr("needs a SPARK_SQL engine"));
  EXPECT_EQ(Use("cat"), Seen("cat"));
}

TEST_F(FrontendTest, ARunningPlanIsAnOperation) {
  Start({{"foxtail.server.limit.operations.per.session", "1"}});
  const auto running = RunningPlan();
  EXPECT_THAT(Ask(Method::kExecutePlan, Plan(kOtherId)), HasSubstr("limit of 1 open operations"));
  SweepAfter(7h);
  EXPECT_EQ(gateway_->session_count(), 1);
  gateway_->BeginDrain();
  EXPECT_FALSE(gateway_->Drained());
  EXPECT_THAT(Use(), HasSubstr("shutting down"));

  spark_.plans.Set(true);
  EXPECT_EQ(Outcome(*running), "");
  EXPECT_EQ(Ask(Method::kReleaseExecute, AboutThePlan() + BytesField(5, "")), Seen());
  EXPECT_TRUE(gateway_->Drained());
  EXPECT_EQ(spark_.interrupts, 0);
}

TEST_F(FrontendTest, OnlyAReleaseThatFreesMuchReachesTheEngine) {
  Start();
  const std::string release_until = AboutThePlan() + BytesField(6, "");
  spark_.batches = 5;
  const auto running = RunningPlan();
  EXPECT_EQ(Ask(Method::kReleaseExecute, release_until), kId);
  spark_.plans.Set(true);
  EXPECT_EQ(Outcome(*running), "");
  EXPECT_EQ(Ask(Method::kReleaseExecute, release_until), Seen());
  EXPECT_EQ(Ask(Method::kReleaseExecute, release_until), kId);
}

TEST_F(FrontendTest, ATimeoutInterruptsThePlan) {
  Start({{"foxtail.operation.query.timeout", "10s"}});
  const auto running = RunningPlan();
  ASSERT_TRUE(Eventually([&] { return spark_.plans.waiting == 1; }));
  SweepAfter(10s);
  EXPECT_THAT(Outcome(*running), HasSubstr("timed out after 10 s"));
  EXPECT_TRUE(Eventually([&] { return spark_.interrupts == 1; }));
  EXPECT_THAT(Ask(Method::kReattachExecute, AboutThePlan()), HasSubstr("timed out"));
}

TEST_F(FrontendTest, ADroppedPlanCanBeReattachedUntilItIsAbandoned) {
  Start();
  RunningPlan().reset();
  SweepAfter(4min);
  auto again = Send(Method::kReattachExecute, AboutThePlan());
  ASSERT_TRUE(again->Read());
  SweepAfter(1h);
  EXPECT_FALSE(gateway_->Drained());
  EXPECT_EQ(spark_.interrupts, 0);

  again.reset();
  EXPECT_TRUE(Eventually([&] {
    SweepAfter(1s);
    return spark_.interrupts == 1;
  }));
  EXPECT_TRUE(gateway_->Drained());
}

TEST_F(FrontendTest, APlanThatCannotBeReattachedStopsWithItsCall) {
  Start();
  spark_.plans.Set(false);
  ASSERT_TRUE(Send(Method::kExecutePlan, From("ann"))->Read());
  EXPECT_TRUE(Eventually([&] { return spark_.interrupts == 1; }));
}

TEST_F(FrontendTest, ASlowClientHoldsTheEngineBack) {
  Start();
  spark_.batches = 100;
  const auto call = Send(Method::kExecutePlan, Plan());
  int replies = 0;
  for (; call->Read(); ++replies) ASSERT_LT(spark_.batches_sent, replies + 20);
  EXPECT_EQ(replies, 102);
}

TEST(StatusOf, FitsTheTrailersAndKeepsBothEnds) {
  std::string log;
  for (int i = 0; i < 1000; ++i) log += "\na line of the log";
  const GrpcStatus status = StatusOf({ErrorKind::kUnavailable, "Bad \xff" + log + "\nthe cause\n"});
  EXPECT_EQ(status.code, GrpcCode::kFailedPrecondition);
  EXPECT_THAT(status.message, AllOf(StartsWith("Bad ?\n...\n"), EndsWith("log\nthe cause")));
  EXPECT_LT(status.message.size(), 2000);
}

}  // namespace
}  // namespace foxtail::frontends::spark_connect
