#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "base/clock.h"

namespace foxtail::monitoring {

// One point of the console's charts. It covers all users, and names none.
struct Sample {
  std::int64_t time_millis = 0;  // Since 1970. Each sample's is greater than the last one's.
  std::int64_t sessions = 0;
  std::int64_t running_operations = 0;
  std::int64_t engines = 0;
  std::int64_t running_batches = 0;            // That this gateway starts or follows.
  std::optional<std::int64_t> queued_batches;  // Of all gateways. None without the database.
  // Of the statements that have ended since the sample before. A timeout is a failure.
  double statements_per_second = 0;
  double failures_per_second = 0;
  std::optional<double> p50_seconds;  // None if no statement has ended.
  std::optional<double> p95_seconds;
};

// The latest samples, and the statements that will go into the next. Its memory is bounded, however
// many those are. Thread-safe.
class Series {
 public:
  static constexpr std::size_t kMaxSamples = 720;

  // `clock` must outlive this.
  explicit Series(const Clock& clock) : clock_(clock), since_(clock.Now()) {}

  void NoteStatement(std::chrono::nanoseconds time, bool failed);

  // Fills in what it knows of statements. The percentiles are within 2.5%.
  void Add(Sample sample);

  // Oldest first.
  [[nodiscard]] std::vector<Sample> After(std::int64_t time_millis) const;

 private:
  // From 10 microseconds to over a day, each 5% wider than the one before.
  static constexpr std::size_t kBuckets = 480;

  [[nodiscard]] std::optional<double> Quantile(double fraction) const;  // Needs mutex_.

  const Clock& clock_;
  mutable std::mutex mutex_;
  std::deque<Sample> samples_;
  TimePoint since_;
  std::int64_t statements_ = 0;
  std::int64_t failures_ = 0;
  std::vector<std::int64_t> buckets_ = std::vector<std::int64_t>(kBuckets);
};

}  // namespace foxtail::monitoring
