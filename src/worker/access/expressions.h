#pragma once

#include <cstddef>
#include <string>

#include "worker/access/checks.h"
#include "worker/access/fence.h"

// The policy's filters and masks, bound to a table. They mean the same whatever the session has
// set or defined, and none fails with an error that could show a value.
namespace foxtail::worker {

// A table's true columns, as an operator gives them.
struct TableColumns {
  std::string database;
  std::string table;
  duckdb::idx_t table_index = 0;
  duckdb::vector<std::string> names;
  duckdb::vector<duckdb::LogicalType> types;
};

// Both throw a refusal if the expression does not fit the table. The engine's log gets the cause.
[[nodiscard]] ExpressionPtr BindFilter(duckdb::ClientContext& context, const TableColumns& columns,
                                       const std::string& expression);
[[nodiscard]] ExpressionPtr BindMask(duckdb::ClientContext& context, const TableColumns& columns,
                                     std::size_t column, const security::access::Mask& mask);

}  // namespace foxtail::worker
