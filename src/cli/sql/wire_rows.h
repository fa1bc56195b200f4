#pragma once

#include <cstddef>
#include <vector>

#include "cli/sql/result_format.h"
#include "protocols/gen/hive_types.h"

// From HiveServer2's structures to those that the formats take.
namespace foxtail::cli {

[[nodiscard]] std::vector<ResultColumn> DecodeSchema(const hive::Schema& schema);

// Throws Error unless there are `expected` columns of one length, or none at all.
[[nodiscard]] ResultBatch DecodeRows(std::vector<hive::Column> columns, std::size_t expected);

}  // namespace foxtail::cli
