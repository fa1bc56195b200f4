#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>

#include "base/clock.h"

namespace foxtail::security {

// Bounds how many threads do something at once. Thread-safe.
class Slots {
 public:
  struct GiveBack {
    void operator()(Slots* slots) const {
      const std::lock_guard lock(slots->mutex_);
      ++slots->free_;
      slots->freed_.notify_one();
    }
  };
  using Slot = std::unique_ptr<Slots, GiveBack>;

  explicit Slots(std::size_t count) : free_(count) {}

  // Null if none comes free within `patience`.
  [[nodiscard]] Slot Take(Duration patience) {
    std::unique_lock lock(mutex_);
    if (!freed_.wait_for(lock, patience, [this] { return free_ > 0; })) return nullptr;
    --free_;
    return Slot(this);
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  std::size_t free_;
};

}  // namespace foxtail::security
