#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/dialect/columns.h"
#include "worker/dialect/cursor.h"

namespace foxtail::worker {

// What Hive and Spark write, in any order, between a new table's columns and its query.
struct TableClauses {
  std::optional<std::string> comment;
  std::vector<std::string> partition_keys;          // Columns or transforms, for DuckDB.
  std::vector<ColumnDefinition> partition_columns;  // Those that PARTITIONED BY declares itself.
  std::vector<std::string> warnings;
};

// Stops at the first thing that is no such clause. Throws Error for one that names a file or
// another system.
[[nodiscard]] TableClauses TakeTableClauses(Cursor& cursor);

// Takes the list in parentheses after `clause`, such as TBLPROPERTIES. Only a comment is kept.
void TakeProperties(Cursor& cursor, std::string_view clause, TableClauses& clauses);

}  // namespace foxtail::worker
