#include "worker/data_tables.h"

#include <fmt/format.h>

#include <duckdb/catalog/catalog_search_path.hpp>
#include <duckdb/main/config.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <duckdb/planner/binder.hpp>
#include <utility>
#include <vector>

#include "base/text.h"
#include "worker/access/checks.h"
#include "worker/access/own_query.h"
#include "worker/access/reads.h"
#include "worker/catalog_reader.h"
#include "worker/connection.h"
#include "worker/dialect/quote.h"
#include "worker/errors.h"
#include "worker/names.h"
#include "worker/plan_capture.h"
#include "worker/store/table_function.h"

namespace foxtail::worker {
namespace {

using TableRefPtr = duckdb::unique_ptr<duckdb::TableRef>;

// A replacement scan is not told whether the name stands in a view, so it leaves the look-up to a
// table function, which is given the binder.
TableRefPtr ReplaceName(duckdb::ClientContext& context, duckdb::ReplacementScanInput& input,
                        duckdb::optional_ptr<duckdb::ReplacementScanData> /*data*/) {
  const Caller* caller = Caller::Find(context);
  if (caller == nullptr) return nullptr;
  if (!input.catalog_name.empty() && !EqualsIgnoreCase(input.catalog_name, kLakeCatalog)) {
    return nullptr;
  }
  const bool is_file_name = input.schema_name.empty() &&
                            input.table_name.find('.') != std::string::npos &&
                            !caller->data.HasTable(CurrentDatabase(context), input.table_name);
  if (is_file_name) return nullptr;  // DuckDB's own scans take FROM 'file.csv'.

  duckdb::vector<duckdb::unique_ptr<duckdb::ParsedExpression>> arguments;
  for (const std::string& name : {input.schema_name, input.table_name}) {
    arguments.push_back(duckdb::make_uniq<duckdb::ConstantExpression>(duckdb::Value(name)));
  }
  auto call = duckdb::make_uniq<duckdb::TableFunctionRef>();
  call->function = duckdb::make_uniq<duckdb::FunctionExpression>(
      SYSTEM_CATALOG, DEFAULT_SCHEMA, kDataTableFunction, std::move(arguments));
  return call;
}

// The SELECT that reads the table, if there is one.
std::optional<std::string> QueryOf(duckdb::ClientContext& context, const std::string& database,
                                   const std::string& table) {
  if (auto scan = ScanDataTable(context, database, table)) return std::move(scan->sql);
  const std::optional<Relation> stored = CatalogReader(context).FindInStore(database, table);
  if (!stored) return std::nullopt;
  return fmt::format("SELECT * FROM {}.{}.{}({})", SYSTEM_CATALOG, DEFAULT_SCHEMA,
                     kStoreTableFunction, QuoteString(stored->name));
}

TableRefPtr BindTable(duckdb::ClientContext& context, duckdb::TableFunctionBindInput& input) {
  const std::string qualifier = input.inputs[0].ToString();
  const std::string table = input.inputs[1].ToString();
  const std::string database =
      qualifier.empty() ? input.binder->EntryRetriever().GetSearchPath().GetDefault().schema
                        : qualifier;
  const Object object{database, table};
  const Rules* rules = RulesOf(context);
  NoteTable(context, object);
  // Every name that the warehouse lacks comes here, so the answer does not tell what exists.
  if (rules != nullptr && !rules->Shows(object)) throw Lacks(*rules, Privilege::kSelect, object);
  const std::optional<std::string> sql = QueryOf(context, database, table);
  if (!sql) {
    throw TableNotFound(qualifier.empty() ? table : qualifier + "." + table,
                        CatalogReader(context).SimilarName(database, table));
  }

  const std::string& alias = input.ref.alias.empty() ? table : input.ref.alias;
  auto query = BindOwnQuery(context, input, *sql, alias);
  NameFileScans(*query->bound_ref.plan, database + "." + table);
  if (rules != nullptr) MarkTableRead(query->bound_ref, database, table);
  if (alias == table) {
    // Lets `database.table.column` match. DuckDB offers that to catalog entries only.
    const_cast<duckdb::BindingAlias&>(
        query->binder->bind_context.GetBindingsList().front()->GetBindingAlias()) = {
        kLakeCatalog, database, table};
  }
  return query;
}

}  // namespace

void InstallDataTables(duckdb::DatabaseInstance& instance) {
  const duckdb::LogicalType text = duckdb::LogicalType::VARCHAR;
  duckdb::TableFunction function(kDataTableFunction, {text, text}, nullptr);
  function.bind_replace = [](duckdb::ClientContext& context,
                             duckdb::TableFunctionBindInput& input) {
    return WithinDuckDb([&] { return BindTable(context, input); });
  };
  duckdb::ExtensionLoader(instance, "foxtail").RegisterFunction(std::move(function));

  // First, or a table named `json` in the database `raw` would be taken for the file raw.json.
  auto& scans = duckdb::DBConfig::GetConfig(instance).replacement_scans;
  scans.insert(scans.begin(), duckdb::ReplacementScan(ReplaceName));
}

std::optional<TableScan> ScanDataTable(duckdb::ClientContext& context, const std::string& database,
                                       const std::string& table) {
  FileTables& data = Caller::Get(context).data;
  const std::shared_ptr<Job> job = CurrentJob(context);
  const ScanHost host{.query =
                          [&](const std::string& sql) {
                            Connection connection(*context.db);
                            connection.WorkFor(job);
                            return connection.Query(sql);
                          },
                      .check_cancelled = [&] { job->ThrowIfCancelled(); }};
  const Rules* rules = RulesOf(context);
  if (rules == nullptr || rules->SeesAllOf(database, table)) {
    std::optional<TableScan> scan = data.Scan(database, table, host);
    if (scan) {
      for (const std::string& warning : scan->warnings) job->Warn(warning);
    }
    return scan;
  }
  // Warnings and errors quote the files.
  try {
    return data.Scan(database, table, host);
  } catch (const Error& error) {
    job->ThrowIfCancelled();
    throw Error::Sql(error.sql_state(),
                     fmt::format("The table {}.{} cannot be read. A user who may see all of it is "
                                 "told why",
                                 Printable(database), Printable(table)));
  }
}

}  // namespace foxtail::worker
