#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "worker/meter.h"

namespace foxtail::embedded {
class Plan;
}

namespace foxtail::security::access {
struct Rules;
}

namespace foxtail::worker {

class Parameters;

// What confines a job's user beyond the sandbox.
struct Access {
  std::shared_ptr<const security::access::Rules> rules;  // Null if none apply.
  bool shares_engine = false;
};

// What enforcing the rules has come across in a job's steps so far.
struct Findings {
  bool withheld = false;  // Rows, columns or values of a table that is read.
  std::optional<std::pair<std::string, std::string>> created;  // A database, and a table in it.
};

// One statement or catalog call, for as long as it runs. Only the thread that runs it may warn,
// take the warnings, or use the findings or parameters; the rest is thread-safe.
class Job {
 public:
  // DuckDB's options that differ from the session's for this job.
  using Options = std::map<std::string, std::string>;

  explicit Job(std::stop_token stop = {}, Options options = {}, Access access = {})
      : stop_(std::move(stop)), options_(std::move(options)), access_(std::move(access)) {}

  [[nodiscard]] const Access& access() const { return access_; }
  [[nodiscard]] Findings& findings() { return findings_; }

  // Null if the statement has none.
  [[nodiscard]] const Parameters* parameters() const { return parameters_.get(); }
  void set_parameters(std::shared_ptr<const Parameters> values) { parameters_ = std::move(values); }

  [[nodiscard]] Meter& meter() { return meter_; }

  // Null until there is one to show.
  [[nodiscard]] std::shared_ptr<const embedded::Plan> plan() {
    const std::scoped_lock lock(mutex_);
    return plan_;
  }
  void set_plan(std::shared_ptr<const embedded::Plan> plan) {
    const std::scoped_lock lock(mutex_);
    plan_ = std::move(plan);
  }

  // Whether it has called setseed().
  [[nodiscard]] bool seeded() const { return seeded_; }
  void set_seeded() { seeded_ = true; }

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const std::stop_token& stop_token() const { return stop_; }
  void ThrowIfCancelled() const {
    if (stop_.stop_requested()) throw Error(ErrorKind::kCancelled, "The statement was cancelled");
  }

  // From 0 to 1; negative if unknown.
  [[nodiscard]] double progress() const { return progress_; }
  void set_progress(double progress) { progress_ = progress; }

  // Adds a line to the operation's log, unless it is waiting there already.
  void Warn(const std::string& line) {
    if (std::ranges::find(warnings_, line) == warnings_.end()) warnings_.push_back(line);
  }
  [[nodiscard]] std::vector<std::string> TakeWarnings() { return std::exchange(warnings_, {}); }

  // Names a table or a path for the audit log.
  void NoteTable(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    if (tables_.size() < kMaxNotedTables) tables_.insert(Shortened(name, kMaxNotedBytes));
  }
  [[nodiscard]] std::vector<std::string> NotedTables() {
    const std::scoped_lock lock(mutex_);
    return {tables_.begin(), tables_.end()};
  }

 private:
  static constexpr std::size_t kMaxNotedTables = 1000;
  static constexpr std::size_t kMaxNotedBytes = 1000;

  std::stop_token stop_;
  Options options_;
  Access access_;
  Findings findings_;
  std::shared_ptr<const Parameters> parameters_;
  Meter meter_;
  std::atomic<bool> seeded_{false};
  std::mutex mutex_;
  std::shared_ptr<const embedded::Plan> plan_;
  std::set<std::string> tables_;
  std::atomic<double> progress_{-1};
  std::vector<std::string> warnings_;
};

}  // namespace foxtail::worker
