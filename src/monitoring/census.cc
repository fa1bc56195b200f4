#include "monitoring/census.h"

#include <algorithm>

#include "monitoring/families.h"
#include "monitoring/labels.h"

namespace foxtail::monitoring {
namespace {

constexpr const char* kEngineStates[] = {"starting", "running", "borrowed", "dismissed"};

const char* StateOf(const engines::EngineSummary& engine) {
  if (!engine.info) return "starting";
  if (engine.dismissed) return "dismissed";
  return engine.borrowed ? "borrowed" : "running";
}

template <typename Key>
std::int64_t Sum(const std::map<Key, std::int64_t>& counts) {
  std::int64_t sum = 0;
  for (const auto& [key, count] : counts) sum += count;
  return sum;
}

}  // namespace

Census::Census(gateway::Gateway& gateway, const std::vector<std::string>& engine_types) {
  for (const char* frontend : kFrontends) sessions_[frontend] = 0;
  for (const gateway::OperationKind kind : kKinds) running_[LabelOf(kind)] = 0;
  for (const std::string& type : engine_types) {
    for (const char* state : kEngineStates) engines_[{type, state}] = 0;
  }

  for (const gateway::SessionView& view : gateway.directory().View()) {
    ++sessions_[view.session->frontend()];
  }
  const auto now = std::chrono::system_clock::now();
  for (const gateway::OperationPtr& operation : gateway.directory().Operations()) {
    const gateway::OperationReport report = operation->Report();
    ++open_operations_;
    if (report.outcome != gateway::Outcome::kRunning) continue;
    ++running_[LabelOf(report.kind)];
    oldest_running_ =
        std::max<std::chrono::duration<double>>(oldest_running_, now - report.started);
  }
  for (const engines::EngineSummary& engine : gateway.engines().List()) {
    ++engines_[{engine.key.type, StateOf(engine)}];
  }
}

std::int64_t Census::sessions() const { return Sum(sessions_); }
std::int64_t Census::running_operations() const { return Sum(running_); }
std::int64_t Census::engines() const { return Sum(engines_); }

void Census::AddTo(prometheus::Registry& registry) const {
  Gauges& sessions = AddGauges(registry, "foxtail_sessions", "Open sessions.");
  for (const auto& [frontend, count] : sessions_) {
    sessions.Add({{"frontend", frontend}}, static_cast<double>(count));
  }
  Gauges& running = AddGauges(registry, "foxtail_operations_running",
                              "Operations whose engine has work left to do.");
  for (const auto& [kind, count] : running_)
    running.Add({{"kind", kind}}, static_cast<double>(count));
  AddGauge(registry, "foxtail_operations_open", "Operations that no client has closed yet.",
           open_operations_);
  AddGauge(registry, "foxtail_operations_oldest_age_seconds",
           "The age of the oldest running operation, or 0.", oldest_running_.count());
  Gauges& engines = AddGauges(registry, "foxtail_engines", "Engines that this gateway uses.");
  for (const auto& [key, count] : engines_) {
    engines.Add({{"engine_type", key.first}, {"state", key.second}}, static_cast<double>(count));
  }
}

}  // namespace foxtail::monitoring
