#pragma once

#include <functional>
#include <thread>

#include "base/clock.h"

namespace foxtail {

// Calls `task` after every `interval`, on a thread of its own, until destroyed. Destruction waits
// for a call in progress. An exception that escapes the task is logged.
class Periodic {
 public:
  Periodic(Duration interval, std::function<void()> task);

 private:
  std::jthread thread_;
};

}  // namespace foxtail
