#include "worker/access/reads.h"

#include <fmt/format.h>

#include <algorithm>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/operator/logical_filter.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.h"
#include "worker/access/expressions.h"
#include "worker/connection.h"
#include "worker/errors.h"

namespace foxtail::worker {
namespace {

using duckdb::idx_t;

struct Mark final : Fence {
  Mark(PlanPtr projection, TableColumns of)
      : Fence(std::move(projection)), columns(std::move(of)) {}

  duckdb::PhysicalOperator& CreatePlan(duckdb::ClientContext& /*context*/,
                                       duckdb::PhysicalPlanGenerator& /*planner*/) override {
    throw duckdb::PermissionException("The access rules were not applied to a table");
  }

  TableColumns columns;
};

// Rules go by names, which in an older snapshot may have belonged to other tables and columns.
void RequirePresentDefinition(duckdb::ClientContext& context, duckdb::CatalogEntry& table) {
  const std::string database(ObjectOf(table).database);
  const auto present = table.ParentCatalog().GetEntry(context, table.type, database, table.name,
                                                      duckdb::OnEntryNotFound::RETURN_NULL);
  if (present.get() == &table) return;
  throw Denied(fmt::format(
      "Under access rules, {}.{} cannot be read as it was before the catalog last changed",
      Printable(database), Printable(table.name)));
}

}  // namespace

struct ReadGuard::Read {
  PlanPtr source;
  TableColumns columns;  // Of `source`.
  // What the rest of the plan knows the table by, and the column at each of its positions. None
  // stands for a virtual one, such as rowid or the file's name.
  idx_t outer_index = 0;
  std::vector<std::optional<idx_t>> outputs;
};

void MarkTableRead(duckdb::BoundStatement& query, const std::string& database,
                   const std::string& table) {
  query.plan = duckdb::make_uniq<Mark>(std::move(query.plan),
                                       TableColumns{database, table, 0, query.names, query.types});
}

void ReadGuard::GuardScan(PlanPtr& get, duckdb::CatalogEntry& table) const {
  auto& scan = get->Cast<duckdb::LogicalGet>();
  const std::string database(ObjectOf(table).database);
  RequirePresentDefinition(binder_.context, table);
  if (rules_.SeesAllOf(database, table.name, scan.names)) return;

  Read read;
  read.outer_index = std::exchange(scan.table_index, binder_.GenerateTableIndex());
  read.columns = {database, table.name, scan.table_index, scan.names, scan.returned_types};
  for (const duckdb::ColumnIndex& id : scan.GetColumnIds()) {
    read.outputs.push_back(id.IsVirtualColumn() ? std::nullopt
                                                : std::optional(id.GetPrimaryIndex()));
  }
  if (read.outputs.empty()) read.outputs.emplace_back();
  scan.ClearColumnIds();
  for (idx_t i = 0; i < scan.names.size(); ++i) scan.AddColumnId(i);  // The optimizer prunes them.
  read.source = std::move(get);
  get = Restrict(std::move(read));
}

bool ReadGuard::GuardMarked(PlanPtr& mark) const {
  auto* found = dynamic_cast<Mark*>(mark.get());
  if (found == nullptr) return false;
  Read read;
  read.source = std::move(found->children[0]);
  read.columns = std::move(found->columns);
  read.columns.table_index = binder_.GenerateTableIndex();
  read.outer_index = std::exchange(read.source->Cast<duckdb::LogicalProjection>().table_index,
                                   read.columns.table_index);
  for (idx_t i = 0; i < read.columns.names.size(); ++i) read.outputs.emplace_back(i);
  mark = Restrict(std::move(read));
  return true;
}

PlanPtr ReadGuard::Restrict(Read read) const {
  const TableColumns& columns = read.columns;
  const auto is_allowed = [&](const std::string& name) {
    return rules_.Allows(Privilege::kSelect, {columns.database, columns.table, name});
  };
  if (std::ranges::none_of(columns.names, is_allowed)) {
    throw Lacks(rules_, Privilege::kSelect, Object{columns.database, columns.table});
  }
  if (!rules_.SeesAllOf(columns.database, columns.table, columns.names)) {
    CurrentJob(binder_.context)->findings().withheld = true;
  }
  duckdb::vector<ExpressionPtr> outputs;
  for (idx_t i = 0; i < read.outputs.size(); ++i) outputs.push_back(Output(read, i));
  PlanPtr projection =
      duckdb::make_uniq<duckdb::LogicalProjection>(read.outer_index, std::move(outputs));

  const std::vector<std::string> conditions = rules_.FiltersOn(columns.database, columns.table);
  if (conditions.empty()) {
    projection->AddChild(std::move(read.source));
    return projection;
  }
  auto filter = duckdb::make_uniq<duckdb::LogicalFilter>();
  for (const std::string& condition : conditions) {
    filter->expressions.push_back(BindFilter(binder_.context, columns, condition));
  }
  filter->AddChild(std::move(read.source));
  projection->AddChild(std::move(filter));
  return Fenced(binder_.context, std::move(projection));
}

// A column that the user may not see is never passed on, even if the plan seems not to use it.
ExpressionPtr ReadGuard::Output(const Read& read, idx_t position) const {
  const TableColumns& columns = read.columns;
  const bool is_used = used_.contains({read.outer_index, position});
  const std::optional<idx_t> index = read.outputs[position];
  if (!index) {
    if (is_used) RequireAllOf(rules_, {columns.database, columns.table}, columns.names);
    return duckdb::make_uniq<duckdb::BoundConstantExpression>(duckdb::Value::BOOLEAN(false));
  }
  const Object column{columns.database, columns.table, columns.names[*index]};
  const duckdb::LogicalType& type = columns.types[*index];
  if (!rules_.Allows(Privilege::kSelect, column)) {
    if (is_used) throw Lacks(rules_, Privilege::kSelect, column);
    return duckdb::make_uniq<duckdb::BoundConstantExpression>(duckdb::Value(type));
  }
  if (const security::access::Mask* mask = rules_.MaskOn(column)) {
    return Isolated(binder_.context, BindMask(binder_.context, columns, *index, *mask));
  }
  return duckdb::make_uniq<duckdb::BoundColumnRefExpression>(
      columns.names[*index], type, duckdb::ColumnBinding(columns.table_index, *index));
}

}  // namespace foxtail::worker
