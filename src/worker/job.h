#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"

namespace foxtail::worker {

// One statement or catalog call, for as long as it runs. Only the thread that runs it may warn or
// take the warnings; the rest is thread-safe.
class Job {
 public:
  // DuckDB's options that differ from the session's for this job.
  using Options = std::map<std::string, std::string>;

  explicit Job(std::stop_token stop = {}, Options options = {})
      : stop_(std::move(stop)), options_(std::move(options)) {}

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

 private:
  std::stop_token stop_;
  Options options_;
  std::atomic<double> progress_{-1};
  std::vector<std::string> warnings_;
};

}  // namespace foxtail::worker
