#include "worker/stored_types.h"

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/common/type_visitor.hpp>
#include <duckdb/main/config.hpp>
#include <duckdb/parser/parsed_data/alter_table_info.hpp>
#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/operator/logical_create_table.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>
#include <duckdb/planner/operator/logical_simple.hpp>
#include <duckdb/planner/planner_extension.hpp>
#include <utility>

#include "worker/names.h"

namespace foxtail::worker {
namespace {

using duckdb::LogicalOperatorType;
using duckdb::LogicalType;

bool IsHuge(const LogicalType& type) {
  return type.id() == LogicalType::HUGEINT || type.id() == LogicalType::UHUGEINT;
}

// Returns whether that changed anything.
bool MakeExact(LogicalType& type) {
  if (!duckdb::TypeVisitor::Contains(type, IsHuge)) return false;
  type = duckdb::TypeVisitor::VisitReplace(type, [](const LogicalType& part) {
    return IsHuge(part) ? LogicalType::DECIMAL(38, 0) : part;
  });
  return true;
}

void AdjustCreate(duckdb::Binder& binder, duckdb::LogicalCreateTable& create) {
  if (create.schema.ParentCatalog().GetName() != kLakeCatalog) return;
  duckdb::ColumnList& columns = create.info->Base().columns;
  bool changed = false;
  for (duckdb::idx_t i = 0; i < columns.LogicalColumnCount(); ++i) {
    changed |= MakeExact(columns.GetColumnMutable(duckdb::LogicalIndex(i)).TypeMutable());
  }
  if (!changed || create.children.empty()) return;

  auto& query = create.children.front();
  query->ResolveOperatorTypes();
  const auto bindings = query->GetColumnBindings();
  duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> casts;
  for (const duckdb::ColumnDefinition& column : columns.Logical()) {
    const std::size_t i = casts.size();
    casts.push_back(duckdb::BoundCastExpression::AddCastToType(
        binder.context,
        duckdb::make_uniq<duckdb::BoundColumnRefExpression>(query->types[i], bindings[i]),
        column.Type()));
  }
  auto projection =
      duckdb::make_uniq<duckdb::LogicalProjection>(binder.GenerateTableIndex(), std::move(casts));
  projection->AddChild(std::move(query));
  query = std::move(projection);
}

void AdjustAlter(duckdb::AlterInfo& info) {
  if (info.type != duckdb::AlterType::ALTER_TABLE || info.catalog != kLakeCatalog) return;
  switch (info.Cast<duckdb::AlterTableInfo>().alter_table_type) {
    case duckdb::AlterTableType::ADD_COLUMN:
      MakeExact(info.Cast<duckdb::AddColumnInfo>().new_column.TypeMutable());
      break;
    case duckdb::AlterTableType::ADD_FIELD:
      MakeExact(info.Cast<duckdb::AddFieldInfo>().new_field.TypeMutable());
      break;
    case duckdb::AlterTableType::ALTER_COLUMN_TYPE:
      MakeExact(info.Cast<duckdb::ChangeColumnTypeInfo>().target_type);
      break;
    default:
      break;
  }
}

void Adjust(duckdb::Binder& binder, duckdb::LogicalOperator& plan) {
  if (plan.type == LogicalOperatorType::LOGICAL_EXPLAIN) {
    Adjust(binder, *plan.children.front());
  } else if (plan.type == LogicalOperatorType::LOGICAL_CREATE_TABLE) {
    AdjustCreate(binder, plan.Cast<duckdb::LogicalCreateTable>());
  } else if (plan.type == LogicalOperatorType::LOGICAL_ALTER) {
    AdjustAlter(plan.Cast<duckdb::LogicalSimple>().info->Cast<duckdb::AlterInfo>());
  }
}

}  // namespace

void InstallStoredTypes(duckdb::DatabaseInstance& instance) {
  duckdb::PlannerExtension after_binding;
  after_binding.post_bind_function = [](duckdb::PlannerExtensionInput& input,
                                        duckdb::BoundStatement& statement) {
    if (statement.plan) Adjust(input.binder, *statement.plan);
  };
  duckdb::PlannerExtension::Register(duckdb::DBConfig::GetConfig(instance), after_binding);
}

}  // namespace foxtail::worker
