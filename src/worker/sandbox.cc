#include "worker/sandbox.h"

#include <fmt/format.h>

#include <algorithm>
#include <duckdb/catalog/catalog_entry/scalar_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_function_catalog_entry.hpp>
#include <duckdb/main/attached_database.hpp>
#include <duckdb/main/config.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/parser/statement/list.hpp>
#include <duckdb/parser/statement/multi_statement.hpp>
#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/planner_extension.hpp>
#include <duckdb/transaction/meta_transaction.hpp>
#include <span>
#include <string>

#include "base/text.h"
#include "worker/access/checks.h"
#include "worker/access/own_query.h"
#include "worker/access/paths.h"
#include "worker/connection.h"
#include "worker/data_tables.h"
#include "worker/errors.h"
#include "worker/names.h"
#include "worker/store/table_function.h"

namespace foxtail::worker {
namespace {

using duckdb::CatalogType;
using duckdb::StatementType;

// These compute rows, or list what the session itself can see. Any other table function, also one
// that a later DuckDB adds, is refused.
constexpr std::string_view kHarmlessTableFunctions[] = {"duckdb_columns",
                                                        "duckdb_constraints",
                                                        "duckdb_databases",
                                                        "duckdb_dependencies",
                                                        "duckdb_functions",
                                                        "duckdb_indexes",
                                                        "duckdb_keywords",
                                                        "duckdb_schemas",
                                                        "duckdb_sequences",
                                                        "duckdb_settings",
                                                        "duckdb_tables",
                                                        "duckdb_types",
                                                        "duckdb_variables",
                                                        "duckdb_views",
                                                        "generate_series",
                                                        "icu_calendar_names",
                                                        "json_each",
                                                        "json_tree",
                                                        "pg_timezone_names",
                                                        "pragma_collations",
                                                        "pragma_version",
                                                        "query",
                                                        "query_table",
                                                        "range",
                                                        "repeat",
                                                        "repeat_row",
                                                        "summary",
                                                        "unnest",
                                                        kDataTableFunction,
                                                        kStoreTableFunction};

// These take files as their first argument, and may read those that FileAccess allows.
constexpr std::string_view kFileReaders[] = {"parquet_scan",
                                             "read_csv",
                                             "read_csv_auto",
                                             "read_json",
                                             "read_json_auto",
                                             "read_json_objects",
                                             "read_json_objects_auto",
                                             "read_ndjson",
                                             "read_ndjson_auto",
                                             "read_ndjson_objects",
                                             "read_parquet"};

constexpr std::string_view kRefusedScalarFunctions[] = {
    "json_serialize_plan",  // Binds statements of any kind.
    "txid_current",         // Takes the warehouse for a DuckDB file.
    "write_log",            // The log is shared.
};

bool Lists(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

Error FunctionDenied(std::string_view name) {
  return Denied(fmt::format("The function {} is not allowed on this server", name));
}

duckdb::Value ResolveFiles(duckdb::ClientContext& context, const duckdb::Value& files) {
  if (files.IsNull()) return files;  // The reader refuses it.
  if (files.type().id() == duckdb::LogicalTypeId::LIST) {
    duckdb::vector<duckdb::Value> resolved;
    for (const auto& file : duckdb::ListValue::GetChildren(files)) {
      resolved.push_back(ResolveFiles(context, file));
    }
    return resolved.empty() ? files : duckdb::Value::LIST(std::move(resolved));
  }
  std::vector<std::string> matched;
  const auto glob = [&](const std::string& pattern) {
    std::vector<std::string> matches;
    try {
      for (auto& file : duckdb::FileSystem::GetFileSystem(context).Glob(pattern)) {
        matches.push_back(std::move(file.path));
      }
    } catch (const duckdb::PermissionException&) {
      matches.clear();  // The reader would be stopped in the same way.
    }
    matched.insert(matched.end(), matches.begin(), matches.end());
    return matches;
  };
  const FileAccess& access = Caller::Get(context).files;
  const std::string path = access.Resolve(files.ToString(), glob);
  const bool by_user = !OwnQuery::IsActive();
  if (by_user) CurrentJob(context)->NoteTable(path.empty() ? files.ToString() : path);
  if (path.empty()) {
    throw Denied(fmt::format("Cannot read {}: only files inside the data folder can be read",
                             Printable(files.ToString())));
  }
  if (const Rules* rules = RulesOf(context); rules != nullptr && by_user) {
    CheckPathRead(*rules, access, path, matched);
  }
  return {path};
}

void CheckTableFunction(duckdb::ClientContext& context, duckdb::TableFunctionBindInput& input) {
  const std::string& name = input.table_function.name;
  if (!Lists(kFileReaders, name)) throw FunctionDenied(name);
  for (const auto& [option, value] : input.named_parameters) {
    if (ToLower(option).find("rejects") != std::string::npos) {
      throw Denied(fmt::format("The option {} is not allowed, because it writes tables", option));
    }
  }
  input.inputs.at(0) = ResolveFiles(context, input.inputs.at(0));
}

// DuckDB calls this hook before any other, and only for a function that SQL text names; DuckLake's
// direct use of the Parquet reader does not pass here.
duckdb::unique_ptr<duckdb::LogicalOperator> GuardTableFunction(
    duckdb::ClientContext& context, duckdb::TableFunctionBindInput& input,
    duckdb::idx_t /*bind_index*/, duckdb::vector<std::string>& /*names*/) {
  if (Caller::Find(context) != nullptr) WithinDuckDb([&] { CheckTableFunction(context, input); });
  return nullptr;
}

duckdb::unique_ptr<duckdb::FunctionData> RefuseScalarFunction(
    duckdb::ClientContext& /*context*/, duckdb::ScalarFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& /*arguments*/) {
  ThrowThroughDuckDb(FunctionDenied(function.name));
}

// The few functions that use the hook themselves, DuckLake's compactions, lose it: they can be
// called by nobody.
void GuardFunctions(duckdb::DatabaseInstance& instance) {
  auto& schema = duckdb::Catalog::GetSystemCatalog(instance).GetSchema(
      duckdb::CatalogTransaction::GetSystemTransaction(instance), DEFAULT_SCHEMA);
  schema.Scan(CatalogType::TABLE_FUNCTION_ENTRY, [](duckdb::CatalogEntry& entry) {
    if (entry.type != CatalogType::TABLE_FUNCTION_ENTRY) return;
    if (Lists(kHarmlessTableFunctions, entry.name)) return;
    for (auto& function : entry.Cast<duckdb::TableFunctionCatalogEntry>().functions.functions) {
      function.name = entry.name;
      function.bind_operator = GuardTableFunction;
    }
  });
  duckdb::ExtensionLoader loader(instance, "foxtail");
  for (const std::string_view name : kRefusedScalarFunctions) {
    for (auto& function : loader.GetFunction(std::string(name)).functions.functions) {
      function.SetBindCallback(RefuseScalarFunction);
    }
  }
}

void GuardBoundStatement(duckdb::PlannerExtensionInput& input, duckdb::BoundStatement& statement) {
  if (Caller::Find(input.context) == nullptr) return;
  // A transaction that has been refused can still be ended.
  if (statement.plan && statement.plan->type == duckdb::LogicalOperatorType::LOGICAL_TRANSACTION) {
    return;
  }
  WithinDuckDb([&] {
    CheckCatalogsUsed(input.context);
    if (input.binder.GetStatementProperties().modified_databases.contains(SYSTEM_CATALOG)) {
      throw Denied("The system catalog cannot be changed");
    }
  });
}

void CheckObjectType(CatalogType type) {
  switch (type) {
    case CatalogType::INDEX_ENTRY:
    case CatalogType::MACRO_ENTRY:
    case CatalogType::PREPARED_STATEMENT:
    case CatalogType::SCHEMA_ENTRY:
    case CatalogType::SEQUENCE_ENTRY:
    case CatalogType::TABLE_ENTRY:
    case CatalogType::TABLE_MACRO_ENTRY:
    case CatalogType::TYPE_ENTRY:
    case CatalogType::VIEW_ENTRY:
      return;
    default:
      throw Denied(fmt::format("A {} cannot be created or dropped on this server",
                               ToLower(duckdb::CatalogTypeToString(type))));
  }
}

}  // namespace

void InstallSandbox(duckdb::DatabaseInstance& instance,
                    const std::vector<std::filesystem::path>& folders) {
  GuardFunctions(instance);
  auto& config = duckdb::DBConfig::GetConfig(instance);
  duckdb::PlannerExtension after_binding;
  after_binding.post_bind_function = GuardBoundStatement;
  duckdb::PlannerExtension::Register(config, after_binding);

  for (const auto& folder : folders) config.AddAllowedDirectory(folder.string());
  Connection connection(instance);
  connection.Query("SET enable_external_access = false");
  connection.Query("SET lock_configuration = true");
}

void CheckStatement(const duckdb::SQLStatement& statement) {
  switch (statement.type) {
    case StatementType::CALL_STATEMENT:  // Of a table function.
    case StatementType::DELETE_STATEMENT:
    case StatementType::EXECUTE_STATEMENT:
    case StatementType::INSERT_STATEMENT:
    case StatementType::MERGE_INTO_STATEMENT:
    case StatementType::SELECT_STATEMENT:
    case StatementType::TRANSACTION_STATEMENT:
    case StatementType::UPDATE_STATEMENT:
      return;
    case StatementType::CREATE_STATEMENT:
      return CheckObjectType(statement.Cast<duckdb::CreateStatement>().info->type);
    case StatementType::DROP_STATEMENT:
      return CheckObjectType(statement.Cast<duckdb::DropStatement>().info->type);
    case StatementType::EXPLAIN_STATEMENT:
      return CheckStatement(*statement.Cast<duckdb::ExplainStatement>().stmt);
    case StatementType::PREPARE_STATEMENT:
      return CheckStatement(*statement.Cast<duckdb::PrepareStatement>().statement);
    case StatementType::MULTI_STATEMENT:
      for (const auto& part : statement.Cast<duckdb::MultiStatement>().statements) {
        CheckStatement(*part);
      }
      return;
    case StatementType::ALTER_STATEMENT:
      if (statement.Cast<duckdb::AlterStatement>().info->type !=
          duckdb::AlterType::ALTER_DATABASE) {
        return;
      }
      throw Denied("Catalogs cannot be altered on this server");
    case StatementType::SET_STATEMENT:
      if (statement.Cast<duckdb::SetStatement>().scope == duckdb::SetScope::VARIABLE) return;
      throw Denied("Options cannot be changed in this way. Write SET name=value");
    default:
      throw Denied(fmt::format("{} statements are not allowed on this server",
                               duckdb::StatementTypeToString(statement.type)));
  }
}

// Any look-up in a catalog opens a transaction there, also when it is made by a binder of its own,
// as for the body of a new view or macro.
void CheckCatalogsUsed(duckdb::ClientContext& context) {
  for (const duckdb::AttachedDatabase& catalog :
       duckdb::MetaTransaction::Get(context).OpenedTransactions()) {
    if (catalog.IsSystem() || catalog.IsTemporary() || catalog.GetName() == kLakeCatalog) continue;
    throw Denied(fmt::format(
        "The warehouse's own catalog cannot be used{}",
        context.transaction.IsAutoCommit() ? "" : ". End the transaction that referred to it"));
  }
}

bool IsFunctionAllowed(std::string_view name, bool returns_table) {
  if (!returns_table) return !Lists(kRefusedScalarFunctions, name);
  return Lists(kHarmlessTableFunctions, name) || Lists(kFileReaders, name);
}

bool IsFileReader(std::string_view name) { return Lists(kFileReaders, name); }

}  // namespace foxtail::worker
