#pragma once

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <gtest/gtest.h>

#include "base/files.h"
#include "engines/fake_engine.h"
#include "engines/settings.h"
#include "gateway/big_queries/settings.h"
#include "gateway/gateway.h"
#include "gateway/settings.h"

namespace foxtail::gateway {

// A gateway with fake engines, and a clock that the test advances.
class GatewayTest : public ::testing::Test {
 protected:
  GatewayTest() {
    engines::DeclareSettings(registry_);
    DeclareSettings(registry_);
    big_queries::DeclareSettings(registry_);
  }

  void Start(const ClientSettings& settings = {}, Watchers watchers = {}) {
    for (const auto& [key, value] : settings) configuration_.Set(key, value, "test");
    gateway_.emplace(
        configuration_, clock_,
        engines::Launchers{{"DUCKDB", std::make_shared<engines::FakeLauncher>(world_)}},
        folder_.path(), nullptr, Peers(), security::Authority::Sources(), watchers);
  }

  SessionPtr Open(const std::string& user = "ann", const std::string& address = "::1") {
    const auto opened = gateway_->OpenSession({.login = user, .address = address});
    std::ignore = opened.launch->AwaitSchema();
    return opened.session;
  }

  OperationPtr Finished(const SessionPtr& session, const std::string& sql) {
    OperationPtr operation = gateway_->Execute(session, {.sql = sql});
    std::ignore = operation->AwaitSchema();
    return operation;
  }

  // The second column of the first row.
  std::string ValueOf(const SessionPtr& session, const std::string& sql) {
    const Page page = Finished(session, sql)->Fetch(Orientation::kNext, 1);
    return static_cast<const arrow::StringArray&>(*page.batches[0]->column(1)).GetString(0);
  }

  static OperationState StateOf(const OperationPtr& operation) {
    return operation->AwaitStatus({}).state;
  }

  static auto Fetching(const OperationPtr& operation) {
    return [operation] { return operation->Fetch(Orientation::kNext, 10).rows; };
  }

  void SweepAfter(Duration time) {
    clock_.Advance(time);
    gateway_->Sweep();
  }

  SettingRegistry registry_;
  Configuration configuration_{registry_};
  ManualClock clock_;
  engines::FakeWorld world_;
  TemporaryFolder folder_;
  std::optional<Gateway> gateway_;
};

}  // namespace foxtail::gateway
