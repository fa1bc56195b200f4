#pragma once

#include <optional>
#include <string>

#include "worker/dialect/cursor.h"

namespace foxtail::worker {

// If the cursor is at a type that only Hive spells that way, takes it and returns DuckDB's
// spelling. Call it only where a type must stand: elsewhere `map < b` is a comparison.
[[nodiscard]] std::optional<std::string> TakeHiveType(Cursor& cursor);

}  // namespace foxtail::worker
