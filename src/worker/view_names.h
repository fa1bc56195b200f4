#pragma once

#include <functional>
#include <string>

namespace duckdb {
class QueryNode;
}

namespace foxtail::worker {

// Puts a database before each table name in `query` that has none and does not refer to a WITH
// clause. A name for which `database_of` returns nothing is left as it is.
void QualifyTableNames(duckdb::QueryNode& query,
                       const std::function<std::string(const std::string& name)>& database_of);

}  // namespace foxtail::worker
