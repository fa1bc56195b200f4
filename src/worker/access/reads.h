#pragma once

#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/column_binding_map.hpp>
#include <string>

#include "worker/access/checks.h"
#include "worker/access/fence.h"

namespace foxtail::worker {

// Marks the engine's own query of a table of files or of the store, whose `plan` is a projection
// of all its columns. Only ReadGuard makes a plan with the mark runnable.
void MarkTableRead(duckdb::BoundStatement& query, const std::string& database,
                   const std::string& table);

// Applies a user's rules to the tables that a bound plan reads. Failures throw Error.
class ReadGuard {
 public:
  // `used` has the columns that the plan refers to. All must outlive the guard.
  ReadGuard(duckdb::Binder& binder, const Rules& rules, const duckdb::column_binding_set_t& used)
      : binder_(binder), rules_(rules), used_(used) {}

  // Each replaces the operator by one with the same bindings, which gives what the user may see.
  void GuardScan(PlanPtr& get, duckdb::CatalogEntry& table) const;
  // Returns false if the operator is no mark.
  [[nodiscard]] bool GuardMarked(PlanPtr& mark) const;

 private:
  struct Read;

  [[nodiscard]] PlanPtr Restrict(Read read) const;
  [[nodiscard]] ExpressionPtr Output(const Read& read, duckdb::idx_t position) const;

  duckdb::Binder& binder_;
  const Rules& rules_;
  const duckdb::column_binding_set_t& used_;
};

}  // namespace foxtail::worker
