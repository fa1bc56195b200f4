#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace foxtail::engines {

// How an operator ran.
enum class PlanMode : std::uint8_t {
  kNative,
  kDispatched,  // Natively, but for expressions that it hands to the JVM.
  kFallenBack,  // In Spark, although the accelerator is on.
  kPlain,       // In Spark with no accelerator, or a node that only holds others together.
};

struct PlanNode {
  int parent = -1;  // An earlier node's index; negative for a root.
  std::string name;
  std::string detail;
  PlanMode mode = PlanMode::kPlain;
  std::vector<std::string> reasons;  // Why it is not wholly native.
};

// A statement's physical plan, parents before their children. All its text is UTF-8.
struct Plan {
  static constexpr std::size_t kMaxNodes = 500;
  static constexpr std::size_t kMaxDetailBytes = 500;

  std::vector<PlanNode> nodes;
  bool cut_short = false;  // It had more than kMaxNodes.
};

}  // namespace foxtail::engines
