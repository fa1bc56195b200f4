#include "gateway/operation_report.h"

namespace foxtail::gateway {

const char* NameOf(Outcome outcome) {
  switch (outcome) {
    case Outcome::kRunning:
      return "running";
    case Outcome::kSucceeded:
      return "succeeded";
    case Outcome::kCancelled:
      return "cancelled";
    case Outcome::kTimedOut:
      return "timed_out";
    case Outcome::kFailed:
      break;
  }
  return "failed";
}

}  // namespace foxtail::gateway
