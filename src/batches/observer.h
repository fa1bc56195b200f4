#pragma once

#include <string_view>

#include "base/clock.h"
#include "base/error.h"

namespace foxtail::batches {

// Hears of what this gateway does to batches, so that over all gateways each event is told once.
// Calls come on any thread, and must not throw.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void BatchAccepted() = 0;
  virtual void BatchRefused(const Error& why) = 0;
  // Its job is about to be started, this long after it was submitted.
  virtual void BatchLaunching(Duration waited) = 0;
  // `state` is one of the final kStates.
  virtual void BatchEnded(std::string_view state) = 0;
};

}  // namespace foxtail::batches
