#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/dialect/command.h"

namespace foxtail::worker {

struct TableFacts {
  std::string database;
  bool is_view = false;
  std::vector<std::string> columns;  // In order.
  std::string comment;
};

// Finds a table or view as the session would. Few statements need it: PARTITION (...) in an
// INSERT, a star in MERGE, and some forms of ALTER, CREATE and DESCRIBE. The database of a
// temporary one is empty. Throws Error if the table's files cannot be read.
using TableLookup = std::function<std::optional<TableFacts>(const TableName&)>;

// Reads one statement as Hive clients write it. Throws Error if it is malformed, empty or more
// than one. It changes nothing, and is no guard: what it passes on to DuckDB is still checked
// there. Without `find_table` no table is known; a missing or stale answer can make the statement
// fail, but never makes it write to the wrong place.
[[nodiscard]] Command Translate(std::string_view statement, const TableLookup& find_table = {});

}  // namespace foxtail::worker
