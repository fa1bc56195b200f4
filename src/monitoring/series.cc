#include "monitoring/series.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace foxtail::monitoring {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double kLeastSeconds = 10e-6;
constexpr double kGrowth = 1.05;

}  // namespace

void Series::NoteStatement(std::chrono::nanoseconds time, bool failed) {
  const double steps =
      std::log(std::max(Seconds(time).count() / kLeastSeconds, 1.0)) / std::log(kGrowth);
  const std::size_t bucket = std::min(static_cast<std::size_t>(steps), kBuckets - 1);
  const std::scoped_lock lock(mutex_);
  ++buckets_[bucket];
  ++statements_;
  failures_ += failed ? 1 : 0;
}

std::optional<double> Series::Quantile(double fraction) const {
  if (statements_ == 0) return std::nullopt;
  auto rank = static_cast<std::int64_t>(std::ceil(fraction * static_cast<double>(statements_)));
  std::size_t bucket = 0;
  for (; rank > buckets_[bucket]; ++bucket) rank -= buckets_[bucket];
  return kLeastSeconds * std::pow(kGrowth, static_cast<double>(bucket) + 0.5);
}

void Series::Add(Sample sample) {
  const std::scoped_lock lock(mutex_);
  const TimePoint now = clock_.Now();
  if (const double seconds = Seconds(now - std::exchange(since_, now)).count(); seconds > 0) {
    sample.statements_per_second = static_cast<double>(statements_) / seconds;
    sample.failures_per_second = static_cast<double>(failures_) / seconds;
  }
  sample.p50_seconds = Quantile(0.5);
  sample.p95_seconds = Quantile(0.95);
  statements_ = failures_ = 0;
  std::ranges::fill(buckets_, 0);

  // The system's clock may be set back, and readers ask for what came after their last sample.
  if (!samples_.empty()) {
    sample.time_millis = std::max(sample.time_millis, samples_.back().time_millis + 1);
  }
  if (samples_.size() == kMaxSamples) samples_.pop_front();
  samples_.push_back(sample);
}

std::vector<Sample> Series::After(std::int64_t time_millis) const {
  const std::scoped_lock lock(mutex_);
  return {std::ranges::upper_bound(samples_, time_millis, {}, &Sample::time_millis),
          samples_.end()};
}

}  // namespace foxtail::monitoring
