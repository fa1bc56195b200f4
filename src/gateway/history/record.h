#pragma once

#include <cstdint>
#include <string>

#include "engines/engine.h"

namespace foxtail::gateway::history {

// What a run took.
struct Cost {
  std::int64_t millis = 0;
  engines::Usage usage;
};

// One user's runs of the statements that share a fingerprint.
struct Record {
  std::string fingerprint;
  std::string user;
  std::string engine_type;
  std::string statement;  // Without its literals.
  std::int64_t runs = 0;
  std::int64_t failures = 0;
  std::int64_t moved_runs = 0;
  std::int64_t total_millis = 0;
  std::int64_t last_run = 0;  // In milliseconds since 1970.
  std::string last_outcome;   // As NameOf(Outcome), or "engine_died".
  Cost last;
  Cost highest;           // Each figure for itself.
  std::string why_heavy;  // Why its next run will be moved; empty if it will not.
};

}  // namespace foxtail::gateway::history
