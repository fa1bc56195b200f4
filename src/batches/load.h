#pragma once

#include <cstdint>

#include "base/clock.h"

namespace foxtail::batches {

// The batches that one gateway holds.
struct Load {
  std::int64_t starting = 0;
  std::int64_t running = 0;
};

// The batches that wait for any gateway.
struct Backlog {
  std::int64_t count = 0;
  Duration oldest_age{};  // Since it was submitted. Zero if none waits.
};

}  // namespace foxtail::batches
