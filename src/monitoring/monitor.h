#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/periodic.h"
#include "batches/load.h"
#include "gateway/gateway.h"
#include "metadata/membership.h"
#include "monitoring/series.h"

namespace foxtail::monitoring {

class Metrics;

// The answer to a probe.
struct Health {
  // Fixed words, such as "draining", which anyone may read.
  std::vector<std::string> reasons;

  [[nodiscard]] bool ok() const { return reasons.empty(); }
};

// Tells operators how the gateway is doing. Thread-safe. Only its own thread and the constructor
// ask the database, at a fixed pace, so no caller can wait for that or load it.
class Monitor {
 public:
  static constexpr std::string_view kContentType = "text/plain; version=0.0.4; charset=utf-8";
  static constexpr Duration kLongestStall = std::chrono::minutes(2);

  // All must outlive the monitor.
  struct Surroundings {
    const Settings& settings;
    const Clock& clock;
    Metrics& metrics;
    gateway::Gateway& gateway;
    const metadata::Membership& membership;
    std::function<batches::Load()> batch_load;
    std::function<batches::Backlog()> batch_backlog;  // Blocks on the database, and may throw.
  };

  explicit Monitor(Surroundings surroundings);

  // Every metric, in Prometheus's text format.
  [[nodiscard]] std::string Exposition() const;

  // Fails only for what a restart would cure: Sweep() has not been reached for kLongestStall.
  [[nodiscard]] Health Liveness() const;
  // Whether to send new clients here.
  [[nodiscard]] Health Readiness() const;

  // Oldest first. Their times are multiples of the interval, unless the clock has been set back.
  [[nodiscard]] std::vector<Sample> SamplesAfter(std::int64_t time_millis = 0) const;
  [[nodiscard]] Duration sample_interval() const { return interval_; }

  // Takes a sample if one is due. One thread calls it, after each sweep of the gateway.
  void Sweep();

 private:
  // To readiness.
  struct Obstacle {
    const char* reason;
    bool holds;
  };

  [[nodiscard]] std::vector<Obstacle> Obstacles() const;
  // These give none if the database does not answer, or did not when it was last asked.
  [[nodiscard]] std::optional<batches::Backlog> AskDatabase() const;
  [[nodiscard]] std::optional<batches::Backlog> KnownBacklog() const;

  const Surroundings around_;
  const Duration interval_;
  const std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
  std::atomic<TimePoint> swept_at_;
  TimePoint sample_due_;

  mutable std::mutex mutex_;
  std::optional<batches::Backlog> backlog_;

  const Periodic asker_;
};

}  // namespace foxtail::monitoring
