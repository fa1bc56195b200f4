#include "worker/session_state.h"

#include <algorithm>
#include <cctype>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "worker/access/checks.h"
#include "worker/names.h"
#include "worker/session.h"

namespace foxtail::worker {
namespace {

using duckdb::CatalogType;
using Names = std::set<std::string>;

// What can reach each kind of state without naming it.
constexpr const char* kVariableReaders[] = {"duckdb_variables", "getvariable"};
constexpr const char* kSeedReaders[] = {
    "gen_random_uuid", "random", "sample", "tablesample", "uuid", "uuidv4", "uuidv7"};
constexpr const char* kObjectReaders[] = {
    "currval",          "duckdb_columns", "duckdb_constraints", "duckdb_dependencies",
    "duckdb_functions", "duckdb_indexes", "duckdb_sequences",   "duckdb_tables",
    "duckdb_types",     "duckdb_views",   "information_schema", "nextval",
    "pg_catalog",       "pg_class",       "pg_tables",          "pg_views",
    "sqlite_master",    "sqlite_schema",  "sqlite_temp_master", "sqlite_temp_schema"};
constexpr const char* kQueryRunners[] = {"query", "query_table"};

void ScanOwnEntries(duckdb::ClientContext& context, duckdb::SchemaCatalogEntry& schema,
                    std::initializer_list<CatalogType> types,
                    const std::function<void(duckdb::CatalogEntry&)>& visit) {
  for (const CatalogType type : types) {
    schema.Scan(context, type, [&](duckdb::CatalogEntry& entry) {
      if (!entry.internal) visit(entry);
    });
  }
}

Names TemporaryObjects(duckdb::ClientContext& context) {
  Names names;
  // Views are kept with the tables.
  ScanOwnEntries(
      context, duckdb::Catalog::GetSchema(context, TEMP_CATALOG, DEFAULT_SCHEMA),
      {CatalogType::TABLE_ENTRY, CatalogType::MACRO_ENTRY, CatalogType::TABLE_MACRO_ENTRY,
       CatalogType::SEQUENCE_ENTRY, CatalogType::TYPE_ENTRY},
      [&](duckdb::CatalogEntry& entry) {
        // A PIVOT leaves these behind, and no later statement uses them.
        if (!entry.name.starts_with("__pivot_enum_")) names.insert(ToLower(entry.name));
      });
  return names;
}

// The SQL of the warehouse's views and macros by their names, all in lower case.
std::multimap<std::string, std::string> StoredDefinitions(duckdb::ClientContext& context) {
  std::multimap<std::string, std::string> definitions;
  const auto add = [&](duckdb::CatalogEntry& entry) {
    if (entry.type == CatalogType::TABLE_ENTRY || !IsShown(context, ObjectOf(entry))) return;
    definitions.emplace(ToLower(entry.name), ToLower(entry.ToSQL()));
  };
  for (const auto& schema :
       duckdb::Catalog::GetCatalog(context, kLakeCatalog).GetSchemas(context)) {
    ScanOwnEntries(
        context, schema,
        {CatalogType::VIEW_ENTRY, CatalogType::MACRO_ENTRY, CatalogType::TABLE_MACRO_ENTRY}, add);
  }
  return definitions;
}

bool Mentions(std::string_view sql, std::string_view name) {
  const auto in_word = [&](std::size_t at) {
    return at < sql.size() &&
           (std::isalnum(static_cast<unsigned char>(sql[at])) != 0 || sql[at] == '_');
  };
  for (std::size_t at = 0; (at = sql.find(name, at)) != std::string_view::npos; ++at) {
    if ((at == 0 || !in_word(at - 1)) && !in_word(at + name.size())) return true;
  }
  return false;
}

// A view or a macro is bound in the session that reads it, where a temporary name comes first.
void AddDependents(duckdb::ClientContext& context, Names& names) {
  const auto definitions = StoredDefinitions(context);
  for (std::vector<std::string> unseen(names.begin(), names.end()); !unseen.empty();) {
    CurrentJob(context)->ThrowIfCancelled();
    const std::string used = std::move(unseen.back());
    unseen.pop_back();
    for (const auto& [name, sql] : definitions) {
      if (Mentions(sql, used) && names.insert(name).second) unseen.push_back(name);
    }
  }
}

}  // namespace

embedded::SessionState StateOf(Session& session, const std::shared_ptr<Job>& job) {
  const Session::Holdings held = session.holdings();
  embedded::SessionState state;
  state.database = held.database;
  if (held.in_transaction) {
    state.tie = "an open transaction";
    return state;
  }

  Names names;
  const auto add = [&](const auto& more) {
    for (const auto& name : more) names.insert(ToLower(name));
  };
  if (!held.variables.empty()) add(kVariableReaders);
  if (held.seeded) add(kSeedReaders);
  if (held.may_have_temporary_objects || !names.empty()) {
    const auto lease = session.Acquire(job);
    lease->connection().Inspect([&] {
      const Names objects = TemporaryObjects(lease->context());
      add(objects);
      if (!objects.empty()) add(kObjectReaders);
      if (names.empty()) return;
      add(kQueryRunners);
      AddDependents(lease->context(), names);
    });
  }
  add(held.variables);
  add(held.prepared_statements);
  state.temporary_names.assign(names.begin(), names.end());
  return state;
}

}  // namespace foxtail::worker
