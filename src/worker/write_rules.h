#pragma once

#include <string>

#include "worker/connection.h"

namespace foxtail::worker {

struct WriteVerdict {
  bool skip = false;               // IF NOT EXISTS, and the data folder has it.
  std::string database_to_create;  // So far it exists only in the data folder.
};

// DuckDB's catalog knows nothing of the data folder. This throws if `statement` would change what
// is in there or take one of its names, and pins down the names in the query of a new view.
[[nodiscard]] WriteVerdict ApplyWriteRules(Connection& connection, duckdb::SQLStatement& statement);

}  // namespace foxtail::worker
