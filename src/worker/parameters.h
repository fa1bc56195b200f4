#pragma once

#include <cstddef>
#include <duckdb/common/case_insensitive_map.hpp>
#include <duckdb/planner/expression/bound_parameter_data.hpp>
#include <memory>
#include <string>

#include "base/arrow_support.h"

namespace duckdb {
class SQLStatement;
}

namespace foxtail::worker {

// For all of a statement's values together, each element of a list counting as 64 bytes or more.
inline constexpr std::size_t kMaxParameterBytes = std::size_t{256} << 20;

// The values of a statement's $1, $2 and so on. The binder makes constants of them, so whatever
// checks a literal checks them too.
class Parameters {
 public:
  using Values = duckdb::case_insensitive_map_t<duckdb::BoundParameterData>;

  // From the first row, which must be valid. Throws Error, naming the parameter, if DuckDB has no
  // such type or value.
  explicit Parameters(const arrow::RecordBatch& row);
  // The same from an IPC stream.
  [[nodiscard]] static std::shared_ptr<const Parameters> FromIpc(const std::string& stream);

  [[nodiscard]] const Values& values() const { return values_; }

  // Makes `step` accept all the values, though it may use only some.
  void DeclareIn(duckdb::SQLStatement& step) const;

 private:
  Values values_;
};

// Throws Error unless `given`, which may be null, has that many values.
void RequireValuesFor(std::size_t parameters, const Parameters* given);

}  // namespace foxtail::worker
