#pragma once

#include <duckdb/function/table_function.hpp>
#include <duckdb/parser/tableref/bound_ref_wrapper.hpp>
#include <string>

namespace foxtail::worker {

// While one exists, what its thread binds on a user's connection is the engine's own SQL. Neither
// the rules nor the audit log see that, so whoever makes one must attend to both.
class OwnQuery {
 public:
  OwnQuery();
  OwnQuery(const OwnQuery&) = delete;
  OwnQuery& operator=(const OwnQuery&) = delete;
  ~OwnQuery();

  [[nodiscard]] static bool IsActive();
};

// Binds a SELECT as an OwnQuery, in place of the table function that `input` calls. Under rules,
// the result's plan is a projection.
[[nodiscard]] duckdb::unique_ptr<duckdb::BoundRefWrapper> BindOwnQuery(
    duckdb::ClientContext& context, duckdb::TableFunctionBindInput& input, const std::string& sql,
    const std::string& alias);

}  // namespace foxtail::worker
