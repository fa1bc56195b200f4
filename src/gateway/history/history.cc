#include "gateway/history/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/log.h"
#include "gateway/history/settings.h"

namespace foxtail::gateway::history {
namespace {

std::int64_t WallTime() { return EpochMillis(std::chrono::system_clock::now()); }

std::string SizeText(std::int64_t bytes) {
  constexpr double kMiB = 1 << 20;
  constexpr double kGiB = 1 << 30;
  const auto size = static_cast<double>(bytes);
  return size < kGiB ? fmt::format("{:.1f} MiB", size / kMiB)
                     : fmt::format("{:.1f} GiB", size / kGiB);
}

// `later` comes to stand for the runs of both.
void Absorb(const Record& earlier, Record& later) {
  const auto raise = [](std::int64_t& figure, std::int64_t other) {
    figure = std::max(figure, other);
  };
  later.runs += earlier.runs;
  later.failures += earlier.failures;
  later.moved_runs += earlier.moved_runs;
  later.total_millis += earlier.total_millis;
  raise(later.highest.millis, earlier.highest.millis);
  raise(later.highest.usage.peak_memory_bytes, earlier.highest.usage.peak_memory_bytes);
  raise(later.highest.usage.bytes_read, earlier.highest.usage.bytes_read);
}

void Apply(const std::string& fingerprint, const Verdict& verdict, Verdicts& heavy) {
  if (verdict.runs_left > 0) {
    heavy[fingerprint] = verdict;
  } else {
    heavy.erase(fingerprint);
  }
}

}  // namespace

History::History(metadata::Database& database, const Settings& settings, const Clock& clock)
    : clock_(clock),
      heavy_from_{kHeavyTime.Get(settings).count(),
                  {kHeavyMemory.Get(settings), kHeavyBytesRead.Get(settings)}},
      light_runs_(kLightRuns.Get(settings)),
      max_records_(kMaxRecords.Get(settings)),
      retention_(kRetention.Get(settings)),
      table_(database) {
  KeepUp();
}

std::optional<std::string> History::WhyHeavy(const std::string& fingerprint) const {
  const std::scoped_lock lock(mutex_);
  const auto found = heavy_.find(fingerprint);
  return found == heavy_.end() ? std::nullopt : std::optional(found->second.why);
}

std::string History::Judge(const OperationReport& report, const Cost& cost) const {
  const auto reaches = [](std::int64_t figure, std::int64_t threshold) {
    return threshold > 0 && figure >= threshold;
  };
  const auto& [memory, bytes_read, out_of_memory] = cost.usage;
  if (report.venue.died) return "it was running when an engine died";
  if (out_of_memory) return "an earlier run ran out of memory";
  if (reaches(memory, heavy_from_.usage.peak_memory_bytes)) {
    return fmt::format("an earlier run took {} of memory ({})", SizeText(memory),
                       kHeavyMemory.key());
  }
  if (reaches(bytes_read, heavy_from_.usage.bytes_read)) {
    return fmt::format("an earlier run read {} ({})", SizeText(bytes_read), kHeavyBytesRead.key());
  }
  if (reaches(cost.millis, heavy_from_.millis)) {
    return fmt::format("an earlier run took {:.1f} s ({})", static_cast<double>(cost.millis) / 1000,
                       kHeavyTime.key());
  }
  return "";
}

void History::Add(const Fingerprint& fingerprint, const OperationReport& report, bool movable) {
  const bool succeeded = report.outcome == Outcome::kSucceeded;
  const Cost cost{std::chrono::duration_cast<Duration>(report.engine_time).count(), report.usage};
  const std::string why_heavy = movable ? Judge(report, cost) : "";
  Record run{.fingerprint = fingerprint.id,
             .user = report.origin.identity.user,
             .engine_type = fingerprint.engine_type,
             .statement = fingerprint.statement,
             .runs = 1,
             .failures = succeeded ? 0 : 1,
             .moved_runs = report.venue.why_moved.empty() ? 0 : 1,
             .total_millis = cost.millis,
             .last_run = WallTime(),
             .last_outcome = report.venue.died ? "engine_died" : NameOf(report.outcome),
             .last = cost,
             .highest = cost};
  Pending::key_type key{run.fingerprint, run.user};

  const std::scoped_lock lock(mutex_);
  const auto known = heavy_.find(fingerprint.id);
  std::optional<Verdict> verdict;
  if (!why_heavy.empty()) {
    verdict = {why_heavy, light_runs_};
  } else if (succeeded && known != heavy_.end()) {  // One that broke off proves nothing.
    verdict = {known->second.why, known->second.runs_left - 1};
  }
  if (const auto earlier = pending_.find(key); earlier != pending_.end()) {
    Absorb(earlier->second, run);
  } else if (pending_.size() >= (verdict ? 2 : 1) * kMaxPending) {
    return;
  }
  pending_.insert_or_assign(std::move(key), std::move(run));
  if (!verdict) return;
  changed_[fingerprint.id] = *verdict;
  Apply(fingerprint.id, *verdict, heavy_);
}

void History::Sync() {
  const std::scoped_lock syncing(syncing_);
  try {
    Write();
    if (clock_.Exceeded(kept_up_at_, kUpkeepInterval)) KeepUp();
    failing_ = false;
  } catch (const Error& error) {
    if (!std::exchange(failing_, true)) {
      LogWarning("The history of statements cannot be saved for now: {}", error.what());
    }
  }
}

void History::Write() {
  std::unique_lock lock(mutex_);
  Pending pending = std::exchange(pending_, {});
  Verdicts changed = std::exchange(changed_, {});
  lock.unlock();
  if (pending.empty()) return;
  try {
    // In the order of their keys, so that two gateways cannot deadlock.
    const auto records = pending | std::views::values;
    table_.Add({records.begin(), records.end()}, changed);
  } catch (const Error&) {
    lock.lock();
    changed_.merge(changed);
    for (auto& [key, later] : pending_) {
      if (const auto earlier = pending.find(key); earlier != pending.end()) {
        Absorb(earlier->second, later);
        earlier->second = std::move(later);
      } else if (pending.size() < kMaxPending || changed_.contains(key.first)) {
        pending.emplace(key, std::move(later));
      }
    }
    pending_ = std::move(pending);
    throw;
  }
}

void History::KeepUp() {
  kept_up_at_ = clock_.Now();
  table_.Prune(max_records_, retention_ == Duration::zero() ? 0 : WallTime() - retention_.count());
  Verdicts heavy = table_.Heavy();
  const std::scoped_lock lock(mutex_);
  for (const auto& [fingerprint, verdict] : changed_) Apply(fingerprint, verdict, heavy);
  heavy_ = std::move(heavy);
}

History::Listing History::List(const Filter& filter) {
  {
    const std::scoped_lock syncing(syncing_);
    Write();
  }
  return {table_.List(filter), table_.Count(filter)};
}

bool History::Forget(const std::string& fingerprint) {
  const std::scoped_lock syncing(syncing_);
  Write();
  const bool known = table_.Forget(fingerprint);
  const std::scoped_lock lock(mutex_);
  if (!changed_.contains(fingerprint)) heavy_.erase(fingerprint);
  return known;
}

}  // namespace foxtail::gateway::history
