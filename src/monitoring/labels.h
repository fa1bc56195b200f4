#pragma once

#include "gateway/operation_report.h"

// Values of labels that several metrics have.
namespace foxtail::monitoring {

// So that each has its series before its first session.
inline constexpr const char* kFrontends[] = {"thrift",  "thrift_http",   "rest",
                                             "console", "spark_connect", "flight_sql"};

inline constexpr gateway::OperationKind kKinds[] = {
    gateway::OperationKind::kLaunch, gateway::OperationKind::kStatement,
    gateway::OperationKind::kListing, gateway::OperationKind::kRelayed};

[[nodiscard]] constexpr const char* LabelOf(gateway::OperationKind kind) {
  switch (kind) {
    case gateway::OperationKind::kLaunch:
      return "launch";
    case gateway::OperationKind::kStatement:
      return "statement";
    case gateway::OperationKind::kListing:
      return "listing";
    case gateway::OperationKind::kRelayed:
      break;
  }
  return "relayed";
}

}  // namespace foxtail::monitoring
