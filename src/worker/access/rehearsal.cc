#include "worker/access/rehearsal.h"

#include <fmt/format.h>

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_function_catalog_entry.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/parsed_data/alter_table_info.hpp>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/statement/list.hpp>
#include <duckdb/parser/statement/merge_into_statement.hpp>
#include <duckdb/parser/tableref/basetableref.hpp>
#include <duckdb/planner/expression_binder/constant_binder.hpp>
#include <duckdb/planner/planner.hpp>
#include <optional>
#include <string>

#include "base/text.h"
#include "worker/access/checks.h"
#include "worker/errors.h"
#include "worker/names.h"
#include "worker/parameters.h"

namespace foxtail::worker {
namespace {

using duckdb::CatalogType;
using duckdb::SQLStatement;
using duckdb::StatementType;

constexpr auto kOrNull = duckdb::OnEntryNotFound::RETURN_NULL;

// As it is written.
struct Changed {
  Privilege privilege;
  std::string catalog;
  std::string database;
  std::optional<std::string> table;
  bool is_new = false;
};

std::optional<Changed> RowsOf(const duckdb::TableRef& target) {
  if (target.type != duckdb::TableReferenceType::BASE_TABLE) return std::nullopt;
  const auto& table = target.Cast<duckdb::BaseTableRef>();
  return Changed{Privilege::kInsert, table.catalog_name, table.schema_name, table.table_name};
}

std::optional<Changed> CreatedBy(const duckdb::CreateInfo& info) {
  Changed created{Privilege::kCreate, info.catalog, info.schema, std::nullopt, true};
  if (info.type == CatalogType::TABLE_ENTRY) {
    created.table = info.Cast<duckdb::CreateTableInfo>().table;
  } else if (info.type == CatalogType::VIEW_ENTRY) {
    created.table = info.Cast<duckdb::CreateViewInfo>().view_name;
  } else if (info.type != CatalogType::SCHEMA_ENTRY) {
    return std::nullopt;
  }
  return info.temporary ? std::nullopt : std::optional(created);
}

std::optional<Changed> DroppedBy(const duckdb::DropInfo& info) {
  if (info.type == CatalogType::SCHEMA_ENTRY) {
    return Changed{Privilege::kDrop, info.catalog, info.name, std::nullopt};
  }
  if (info.type != CatalogType::TABLE_ENTRY && info.type != CatalogType::VIEW_ENTRY) return {};
  // Scripts begin so before they create a temporary table.
  if (info.schema.empty() && info.if_not_found == kOrNull) return std::nullopt;
  return Changed{Privilege::kDrop, info.catalog, info.schema, info.name};
}

std::optional<Changed> ChangedBy(const SQLStatement& statement) {
  switch (statement.type) {
    case StatementType::CREATE_STATEMENT:
      return CreatedBy(*statement.Cast<duckdb::CreateStatement>().info);
    case StatementType::DROP_STATEMENT:
      return DroppedBy(*statement.Cast<duckdb::DropStatement>().info);
    case StatementType::ALTER_STATEMENT: {
      const duckdb::AlterInfo& info = *statement.Cast<duckdb::AlterStatement>().info;
      return Changed{Privilege::kCreate, info.catalog, info.schema, info.name};
    }
    case StatementType::INSERT_STATEMENT: {
      const auto& insert = statement.Cast<duckdb::InsertStatement>();
      return Changed{Privilege::kInsert, insert.catalog, insert.schema, insert.table};
    }
    case StatementType::UPDATE_STATEMENT:
      return RowsOf(*statement.Cast<duckdb::UpdateStatement>().table);
    case StatementType::DELETE_STATEMENT:
      return RowsOf(*statement.Cast<duckdb::DeleteStatement>().table);
    case StatementType::MERGE_INTO_STATEMENT:
      return RowsOf(*statement.Cast<duckdb::MergeIntoStatement>().target);
    default:
      return std::nullopt;
  }
}

bool IsTemporary(duckdb::ClientContext& context, const Changed& changed) {
  if (EqualsIgnoreCase(changed.catalog, TEMP_CATALOG)) return true;
  if (!changed.table || changed.is_new) return false;
  return EqualsIgnoreCase(changed.database, TEMP_CATALOG) ||
         (changed.database.empty() &&
          duckdb::Catalog::GetEntry(
              context, TEMP_CATALOG, DEFAULT_SCHEMA,
              duckdb::EntryLookupInfo(CatalogType::TABLE_ENTRY, *changed.table), kOrNull));
}

void RefuseMacros(const Access& access, const SQLStatement& statement) {
  if (statement.type != StatementType::CREATE_STATEMENT) return;
  const CatalogType type = statement.Cast<duckdb::CreateStatement>().info->type;
  if (type != CatalogType::MACRO_ENTRY && type != CatalogType::TABLE_MACRO_ENTRY) return;
  if (access.rules) throw Denied("Functions and macros cannot be created under access rules");
  if (access.shares_engine)
    throw Denied("Functions and macros cannot be created on a shared engine");
}

void CheckLookup(duckdb::ClientContext& context, duckdb::CatalogEntry& entry) {
  if (entry.type == CatalogType::SCHEMA_ENTRY || !IsInWarehouse(entry)) return;
  const Rules* rules = RulesOf(context);
  const bool is_view = entry.type == CatalogType::VIEW_ENTRY;
  Object object = ObjectOf(entry);
  if (is_view || entry.type == CatalogType::TABLE_ENTRY) {
    NoteTable(context, object);
  } else {
    object.table.reset();  // A macro is for those who see its database.
  }
  if (rules == nullptr) return;
  if (!rules->Shows(object)) throw Lacks(*rules, Privilege::kSelect, object);
  if (is_view) RequireAllOf(*rules, entry);
}

void LookUpFunctions(duckdb::Binder& binder, const duckdb::ParsedExpression& expression) {
  duckdb::ParsedExpressionIterator::EnumerateChildren(
      expression, [&](const duckdb::ParsedExpression& child) { LookUpFunctions(binder, child); });
  if (expression.GetExpressionClass() != duckdb::ExpressionClass::FUNCTION) return;
  const auto& call = expression.Cast<duckdb::FunctionExpression>();
  std::string catalog = call.catalog;
  std::string schema = call.schema;
  duckdb::Binder::BindSchemaOrCatalog(binder.context, catalog, schema);
  const duckdb::EntryLookupInfo function(CatalogType::SCALAR_FUNCTION_ENTRY, call.function_name);
  // x.f() may also be f(x).
  if (!binder.GetCatalogEntry(catalog, schema, function, kOrNull)) {
    binder.GetCatalogEntry("", "", function, kOrNull);
  }
}

// DuckDB binds these only as it runs the statement, and with a binder of its own.
void LookUpAlterFunctions(duckdb::Binder& binder, const SQLStatement& statement) {
  if (statement.type != StatementType::ALTER_STATEMENT) return;
  const duckdb::AlterInfo& info = *statement.Cast<duckdb::AlterStatement>().info;
  if (info.type != duckdb::AlterType::ALTER_TABLE) return;
  const duckdb::AlterTableType type = info.Cast<duckdb::AlterTableInfo>().alter_table_type;
  if (type == duckdb::AlterTableType::ADD_COLUMN) {
    const duckdb::ColumnDefinition& column = info.Cast<duckdb::AddColumnInfo>().new_column;
    if (column.HasDefaultValue()) LookUpFunctions(binder, column.DefaultValue());
  } else if (type == duckdb::AlterTableType::ALTER_COLUMN_TYPE) {
    const auto& conversion = info.Cast<duckdb::ChangeColumnTypeInfo>().expression;
    if (conversion) LookUpFunctions(binder, *conversion);
  }
}

void GiveArguments(const duckdb::ExecuteStatement& execute, duckdb::Planner& planner) {
  for (const auto& [name, argument] : execute.named_values) {
    const auto binder = duckdb::Binder::CreateBinder(planner.context);
    Watch(*binder);
    binder->SetCanContainNulls(true);
    auto copy = argument->Copy();
    const auto bound = duckdb::ConstantBinder(*binder, planner.context, "EXECUTE").Bind(copy);
    planner.parameter_data[name] = duckdb::BoundParameterData(
        duckdb::ExpressionExecutor::EvaluateScalar(planner.context, *bound, true));
  }
}

// DuckDB binds a new view's query on the side, and keeps no plan of it.
duckdb::unique_ptr<SQLStatement> CopyToBind(const SQLStatement& statement) {
  if (statement.type != StatementType::CREATE_STATEMENT) return statement.Copy();
  const duckdb::CreateInfo& info = *statement.Cast<duckdb::CreateStatement>().info;
  if (info.type != CatalogType::VIEW_ENTRY) return statement.Copy();
  return info.Cast<duckdb::CreateViewInfo>().query->Copy();
}

}  // namespace

void CheckTarget(Connection& connection, const SQLStatement& statement) {
  duckdb::ClientContext& context = connection.context();
  RefuseMacros(CurrentJob(context)->access(), Innermost(statement));
  const std::optional<Changed> changed = ChangedBy(Innermost(statement));
  if (!changed) return;
  connection.Inspect([&] {
    if (IsTemporary(context, *changed)) return;
    const bool is_open =
        changed->database.empty() || EqualsIgnoreCase(changed->database, kLakeCatalog);
    const std::string database = is_open ? CurrentDatabase(context) : changed->database;
    const Object object{database, changed->table};
    NoteTable(context, object);
    const Rules* rules = RulesOf(context);
    if (rules == nullptr) return;
    if (changed->is_new) Require(*rules, changed->privilege, object);
    if (!rules->Shows(object)) throw Lacks(*rules, changed->privilege, object);
  });
}

void Rehearse(Connection& connection, const SQLStatement& statement, const SQLStatement* prepare) {
  if (Innermost(statement).type == StatementType::TRANSACTION_STATEMENT) return;
  const Parameters* parameters = CurrentJob(connection.context())->parameters();
  WatchPlanner(connection, statement, [&](duckdb::Planner& planner) {
    const SQLStatement& inner = Innermost(statement);
    // Without their values, the binder may stop at a parameter and look up nothing more.
    if (prepare != nullptr) {
      GiveArguments(inner.Cast<duckdb::ExecuteStatement>(), planner);
    } else if (parameters != nullptr) {
      planner.parameter_data = parameters->values();
    }
    planner.CreatePlan(CopyToBind(prepare != nullptr ? Innermost(*prepare) : inner));
  });
}

void WatchPlanner(Connection& connection, const SQLStatement& statement,
                  const std::function<void(duckdb::Planner&)>& plan) {
  connection.context().ClearInterrupt();  // A transaction's connection has one left over.
  connection.Inspect([&] {
    try {
      duckdb::Planner planner(connection.context());
      Watch(*planner.binder);
      LookUpAlterFunctions(*planner.binder, Innermost(statement));
      plan(planner);
    } catch (const Error&) {
      throw;
    } catch (const std::exception& error) {
      duckdb::ErrorData located(error);
      located.AddErrorLocation(statement.query);
      throw ToError(located);
    }
  });
}

void Watch(duckdb::Binder& binder) {
  binder.SetCatalogLookupCallback([&context = binder.context](duckdb::CatalogEntry& entry) {
    WithinDuckDb([&] { CheckLookup(context, entry); });
  });
}

void WatchComputedQueries(duckdb::DatabaseInstance& instance) {
  duckdb::ExtensionLoader loader(instance, "foxtail");
  for (const char* name : {"query", "query_table"}) {
    for (duckdb::TableFunction& function : loader.GetTableFunction(name).functions.functions) {
      function.bind_operator = [](duckdb::ClientContext& context,
                                  duckdb::TableFunctionBindInput& input, duckdb::idx_t /*index*/,
                                  duckdb::vector<std::string>& /*names*/) {
        if (RulesOf(context) != nullptr) Watch(*input.binder);
        return duckdb::unique_ptr<duckdb::LogicalOperator>();
      };
    }
  }
}

const SQLStatement& Innermost(const SQLStatement& statement) {
  if (statement.type == StatementType::EXPLAIN_STATEMENT) {
    return Innermost(*statement.Cast<duckdb::ExplainStatement>().stmt);
  }
  if (statement.type == StatementType::PREPARE_STATEMENT) {
    return Innermost(*statement.Cast<duckdb::PrepareStatement>().statement);
  }
  return statement;  // NOLINT(bugprone-return-const-ref-from-parameter): so do the others.
}

}  // namespace foxtail::worker
