#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "gateway/operation_log.h"
#include "gateway/operation_report.h"

namespace foxtail::gateway {

struct RecentOperation {
  OperationReport report;
  std::shared_ptr<const OperationLog> log;
};

using RecentOperationPtr = std::shared_ptr<const RecentOperation>;

// The latest statements to have ended, which clients close too soon for anyone to look at. The
// oldest are dropped at either limit. Thread-safe; its lock comes after every other.
class RecentOperations {
 public:
  static constexpr std::size_t kMaxBytes = std::size_t{32} << 20;

  explicit RecentOperations(std::size_t max_count) : max_count_(max_count) {}

  void Add(RecentOperation operation);

  // Newest first.
  [[nodiscard]] std::vector<RecentOperationPtr> List() const;
  // Null if it is not among them.
  [[nodiscard]] RecentOperationPtr Find(const Uuid& id) const;

 private:
  struct Entry {
    RecentOperationPtr operation;
    std::size_t bytes;
  };

  const std::size_t max_count_;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;  // Newest first.
  std::size_t bytes_ = 0;
};

}  // namespace foxtail::gateway
