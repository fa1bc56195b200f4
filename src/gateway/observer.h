#pragma once

#include <string_view>

#include "base/error.h"
#include "gateway/operation_report.h"

namespace foxtail::gateway {

// Hears of what a gateway does. Calls come on any thread, some under an operation's lock, so they
// must be quick, must not throw, and must not call the gateway.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void SessionOpened(std::string_view frontend) = 0;
  // Once for each, before its client can learn the outcome.
  virtual void OperationEnded(const OperationReport& report) = 0;
  // A session or an operation was never begun. `what` is "session", "statement" or "listing".
  virtual void Refused(std::string_view what, std::string_view frontend, const Error& why) = 0;
};

}  // namespace foxtail::gateway
