#include "monitoring/monitor.h"

#include <prometheus/text_serializer.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/version.h"
#include "monitoring/census.h"
#include "monitoring/metrics.h"
#include "monitoring/process.h"
#include "monitoring/settings.h"

namespace foxtail::monitoring {
namespace {

constexpr Duration kShortestInterval{200};

bool IsWritable(security::AuditLog& audit) {
  try {
    // This tries again, which no client would make it do while the gateway is not ready.
    audit.CheckWritable();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void AddBatches(const batches::Load& load, const std::optional<batches::Backlog>& backlog,
                prometheus::Registry& registry) {
  Gauges& held = AddGauges(registry, "foxtail_batches", "Batches that this gateway holds.");
  held.Add({{"state", "starting"}}, static_cast<double>(load.starting));
  held.Add({{"state", "running"}}, static_cast<double>(load.running));
  if (!backlog) return;  // A gap in a chart is truer than an old figure.
  AddGauge(registry, "foxtail_batch_queue_depth", "Batches that wait for any gateway.",
           backlog->count);
  AddGauge(registry, "foxtail_batch_queue_oldest_age_seconds",
           "How long ago the oldest batch in the queue was submitted, or 0.",
           std::chrono::duration<double>(backlog->oldest_age).count());
}

// In an order that people can search.
std::string Serialize(std::vector<prometheus::MetricFamily> families) {
  std::ranges::sort(families, {}, &prometheus::MetricFamily::name);
  for (prometheus::MetricFamily& family : families) {
    std::ranges::sort(family.metric,
                      [](const auto& a, const auto& b) { return a.label < b.label; });
  }
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace

Monitor::Monitor(Surroundings surroundings)
    : around_(std::move(surroundings)),
      interval_(std::max(kSampleInterval.Get(around_.settings), kShortestInterval)),
      swept_at_(around_.clock.Now()),
      sample_due_(around_.clock.Now()),
      backlog_(AskDatabase()),
      asker_(interval_, [this] {
        const std::optional<batches::Backlog> answer = AskDatabase();
        const std::scoped_lock lock(mutex_);
        backlog_ = answer;
      }) {}

std::optional<batches::Backlog> Monitor::AskDatabase() const {
  try {
    return around_.batch_backlog();
  } catch (const Error&) {
    return std::nullopt;  // The lease's renewal logs the cause.
  }
}

std::optional<batches::Backlog> Monitor::KnownBacklog() const {
  const std::scoped_lock lock(mutex_);
  return backlog_;
}

std::string Monitor::Exposition() const {
  prometheus::Registry now;
  Census(around_.gateway, around_.metrics.engine_types()).AddTo(now);
  AddBatches(around_.batch_load(), KnownBacklog(), now);
  AddProcessMetrics(started_, now);
  AddGauges(now, "foxtail_build_info", "Always 1.").Add({{"version", std::string(Version())}}, 1.0);
  Gauges& unready = AddGauges(now, "foxtail_unready", "1 for each reason that /readyz gives.");
  for (const auto& [reason, holds] : Obstacles())
    unready.Add({{"reason", reason}}, holds ? 1.0 : 0.0);

  std::vector<prometheus::MetricFamily> families = around_.metrics.registry().Collect();
  std::ranges::move(now.Collect(), std::back_inserter(families));
  return Serialize(std::move(families));
}

Health Monitor::Liveness() const {
  Health health;
  if (around_.clock.Exceeded(swept_at_, kLongestStall)) health.reasons.emplace_back("stalled");
  return health;
}

std::vector<Monitor::Obstacle> Monitor::Obstacles() const {
  return {{"draining", around_.gateway.draining()},
          {"database", !KnownBacklog()},
          {"lease", !around_.membership.HoldsLease()},
          {"audit_log", !IsWritable(around_.gateway.authority().audit())}};
}

Health Monitor::Readiness() const {
  Health health;
  for (const auto& [reason, holds] : Obstacles()) {
    if (holds) health.reasons.emplace_back(reason);
  }
  return health;
}

std::vector<Sample> Monitor::SamplesAfter(std::int64_t time_millis) const {
  return around_.metrics.series().After(time_millis);
}

void Monitor::Sweep() {
  const Duration wall(EpochMillis(std::chrono::system_clock::now()));
  const TimePoint now = around_.clock.Now();
  swept_at_ = now;
  if (now < sample_due_) return;
  // On multiples of the interval, so that the samples of several gateways can be added up.
  const Duration late = wall % interval_;
  sample_due_ = now + interval_ - late;

  const Census census(around_.gateway, around_.metrics.engine_types());
  const batches::Load load = around_.batch_load();
  Sample sample{.time_millis = (wall - late).count(),
                .sessions = census.sessions(),
                .running_operations = census.running_operations(),
                .engines = census.engines(),
                .running_batches = load.starting + load.running};
  if (const auto backlog = KnownBacklog()) sample.queued_batches = backlog->count;
  around_.metrics.series().Add(sample);
}

}  // namespace foxtail::monitoring
