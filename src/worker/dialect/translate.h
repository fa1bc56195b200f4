#pragma once

#include <string_view>

#include "worker/dialect/command.h"

namespace foxtail::worker {

// Reads one statement as Hive clients write it. Throws Error if it is malformed, empty or more
// than one. A pure function, and no guard: what it passes on to DuckDB is still checked there.
[[nodiscard]] Command Translate(std::string_view statement);

}  // namespace foxtail::worker
