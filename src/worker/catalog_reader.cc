#include "worker/catalog_reader.h"

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>

#include <duckdb/catalog/catalog_entry/function_entry.hpp>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/view_catalog_entry.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/planner/planner.hpp>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "base/text.h"
#include "worker/access/checks.h"
#include "worker/access/guard.h"
#include "worker/access/rehearsal.h"
#include "worker/arrow_output.h"
#include "worker/connection.h"
#include "worker/dialect/quote.h"
#include "worker/errors.h"
#include "worker/names.h"
#include "worker/sandbox.h"
#include "worker/store/client.h"

namespace foxtail::worker {
namespace {

using duckdb::CatalogType;
using RelationsByName = std::map<std::string, Relation, LessIgnoreCase>;

constexpr auto kOrNull = duckdb::OnEntryNotFound::RETURN_NULL;

std::string TextOf(const duckdb::Value& comment) {
  return comment.IsNull() ? "" : comment.ToString();
}

Relation RelationOf(duckdb::CatalogEntry& entry) {
  return {.kind = entry.type == CatalogType::VIEW_ENTRY ? Relation::Kind::kView
                                                        : Relation::Kind::kTable,
          .database = entry.ParentCatalog().IsTemporaryCatalog() ? "" : entry.ParentSchema().name,
          .name = entry.name,
          .comment = TextOf(entry.comment),
          .entry = &entry};
}

Relation FilesNamed(duckdb::ClientContext& context, const std::string& database,
                    const std::string& name) {
  return {.database = database,
          .name = name,
          .comment = Caller::Get(context).data.Comments(database, name).table};
}

Relation StoreTable(const std::string& name) {
  return {.kind = Relation::Kind::kStore, .database = kStoreDatabase, .name = name};
}

std::vector<std::string> StoreTableNames(duckdb::ClientContext& context) {
  Job& job = *CurrentJob(context);
  try {
    return Caller::Get(context).store->Tables(job.stop_token());
  } catch (const Error& error) {
    job.ThrowIfCancelled();
    job.Warn(fmt::format("Left out the table store's tables: {}", error.what()));
    return {};
  }
}

// All but the store's.
std::set<std::string, LessIgnoreCase> LocalDatabases(duckdb::ClientContext& context) {
  std::set<std::string, LessIgnoreCase> names;
  duckdb::Catalog::GetCatalog(context, kLakeCatalog)
      .ScanSchemas(context, [&](duckdb::SchemaCatalogEntry& schema) { names.insert(schema.name); });
  for (std::string& name : Caller::Get(context).data.Databases()) names.insert(std::move(name));
  return names;
}

RelationsByName RelationsIn(duckdb::ClientContext& context, const std::string& catalog,
                            const std::string& schema_name) {
  RelationsByName relations;
  if (auto schema = duckdb::Catalog::GetSchema(context, catalog, schema_name, kOrNull)) {
    schema->Scan(context, CatalogType::TABLE_ENTRY, [&](duckdb::CatalogEntry& entry) {
      if (!entry.internal) relations.emplace(entry.name, RelationOf(entry));
    });
  }
  return relations;
}

template <typename Map>
auto ValuesOf(const Map& map) {
  const auto values = std::views::values(map);
  return std::vector(values.begin(), values.end());
}

bool HasRules(const Relation& relation) {
  return relation.entry == nullptr || IsInWarehouse(*relation.entry);
}

std::vector<Column> Zip(const std::vector<std::string>& names,
                        const std::vector<duckdb::LogicalType>& types) {
  std::vector<Column> columns;
  columns.reserve(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) columns.push_back({names[i], types[i]});
  return columns;
}

// Only a planner applies the access rules, which would refuse the query for any denied column.
std::vector<Column> UncheckedColumns(duckdb::ClientContext& context, duckdb::SQLStatement& query) {
  try {
    const auto binder = duckdb::Binder::CreateBinder(context);
    Watch(*binder);
    const duckdb::BoundStatement bound = binder->Bind(query);
    CheckCatalogsUsed(context);
    return Zip(bound.names, bound.types);
  } catch (const std::exception& error) {
    throw WithoutHints(ToError(error));
  }
}

// Operators and the helpers of DuckDB and of this engine are not for people to call.
bool IsPublicName(std::string_view name) {
  const char first = name.empty() ? '_' : name.front();
  return first >= 'a' && first <= 'z' && !name.starts_with("foxtail_") &&
         !name.starts_with("ducklake_") && !name.starts_with("icu_collate_");
}

}  // namespace

std::vector<std::string> CatalogReader::Databases(
    const std::function<bool(const std::string&)>& wanted) const {
  const auto unwanted = [&](const std::string& name) {
    return (wanted && !wanted(name)) || !IsShown(context_, {name});
  };
  auto names = LocalDatabases(context_);
  std::erase_if(names, unwanted);
  if (Caller::Get(context_).store && !unwanted(kStoreDatabase) && !names.contains(kStoreDatabase) &&
      !StoreTableNames(context_).empty()) {
    names.insert(kStoreDatabase);
  }
  return {names.begin(), names.end()};
}

std::string CatalogReader::RequireDatabase(const std::string& name) const {
  if (!EqualsIgnoreCase(name, kDefaultDatabase) && !IsShown(context_, {name})) {
    NoteTable(context_, {name});
    throw Lacks(*RulesOf(context_), Privilege::kSelect, Object{name});
  }
  const auto names = LocalDatabases(context_);
  if (const auto found = names.find(name); found != names.end()) return *found;
  if (IsStoreDatabase(name)) return kStoreDatabase;
  throw DatabaseNotFound(name);
}

bool CatalogReader::InWarehouse(const std::string& database) const {
  return duckdb::Catalog::GetSchema(context_, kLakeCatalog, database, kOrNull) != nullptr;
}

bool CatalogReader::IsStoreDatabase(const std::string& database) const {
  return EqualsIgnoreCase(database, kStoreDatabase) && Caller::Get(context_).store;
}

std::vector<Relation> CatalogReader::Relations(const std::string& database) const {
  RelationsByName relations = RelationsIn(context_, kLakeCatalog, database);
  for (const std::string& name : Caller::Get(context_).data.Tables(database)) {
    if (!relations.contains(name)) relations.emplace(name, FilesNamed(context_, database, name));
  }
  if (IsStoreDatabase(database)) {
    for (const std::string& name : StoreTableNames(context_))
      relations.emplace(name, StoreTable(name));
  }
  std::erase_if(relations,
                [&](const auto& entry) { return !IsShown(context_, {database, entry.first}); });
  return ValuesOf(relations);
}

std::vector<Relation> CatalogReader::TemporaryRelations() const {
  return ValuesOf(RelationsIn(context_, TEMP_CATALOG, DEFAULT_SCHEMA));
}

std::optional<Relation> CatalogReader::Find(const std::string& database,
                                            const std::string& name) const {
  std::string catalog;
  std::string schema = database;
  duckdb::Binder::BindSchemaOrCatalog(context_, catalog, schema);
  auto entry = duckdb::Catalog::GetEntry(
      context_, catalog, schema, duckdb::EntryLookupInfo(CatalogType::TABLE_ENTRY, name), kOrNull);
  CheckCatalogsUsed(context_);
  if (entry) {
    const bool is_hidden = IsInWarehouse(*entry) && !IsShown(context_, ObjectOf(*entry));
    return is_hidden ? std::nullopt : std::optional(RelationOf(*entry));
  }
  const std::string home = database.empty() ? CurrentDatabase(context_) : database;
  if (!IsShown(context_, {home, name})) return std::nullopt;
  if (!Caller::Get(context_).data.HasTable(home, name)) return FindInStore(home, name);
  return FilesNamed(context_, home, name);
}

std::optional<Relation> CatalogReader::FindInStore(const std::string& database,
                                                   const std::string& name) const {
  if (!IsStoreDatabase(database)) return std::nullopt;
  const auto found = Caller::Get(context_).store->Find(name, CurrentJob(context_)->stop_token());
  return found ? std::optional(StoreTable(*found)) : std::nullopt;
}

std::string CatalogReader::SimilarName(const std::string& database, const std::string& name) const {
  std::vector<std::string> names;
  for (Relation& relation : Relations(database)) names.push_back(std::move(relation.name));
  return Nearest(name, names, name.size() / 3).value_or("");
}

std::vector<Column> CatalogReader::Columns(const Relation& relation) const {
  std::vector<Column> columns = AllColumns(relation);
  std::erase_if(columns, [&](const Column& column) {
    return HasRules(relation) &&
           !IsShown(context_, {relation.database, relation.name, column.name});
  });
  return columns;
}

void CatalogReader::RequireSightOfAll(const Relation& relation) const {
  const Rules* rules = RulesOf(context_);
  if (rules == nullptr || !HasRules(relation)) return;
  if (relation.entry != nullptr) return RequireAllOf(*rules, *relation.entry);
  std::vector<std::string> names;
  for (Column& column : AllColumns(relation)) names.push_back(std::move(column.name));
  RequireAllOf(*rules, {relation.database, relation.name}, names);
}

std::vector<Column> CatalogReader::AllColumns(const Relation& relation) const {
  std::vector<Column> columns;
  if (relation.kind == Relation::Kind::kTable) {
    for (const auto& column :
         relation.entry->Cast<duckdb::TableCatalogEntry>().GetColumns().Logical()) {
      columns.push_back({column.Name(), column.Type(), TextOf(column.Comment())});
    }
    return columns;
  }
  auto query = duckdb::CreateViewInfo::ParseSelect(fmt::format(
      "SELECT * FROM {}.{}", QuoteName(relation.temporary() ? TEMP_CATALOG : relation.database),
      QuoteName(relation.name)));
  columns =
      RulesOf(context_) == nullptr ? Columns(std::move(query)) : UncheckedColumns(context_, *query);
  if (relation.kind == Relation::Kind::kView) {
    auto& view = relation.entry->Cast<duckdb::ViewCatalogEntry>();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i].comment = TextOf(view.GetColumnComment(i));
    }
  } else {
    TableComments comments = Caller::Get(context_).data.Comments(relation.database, relation.name);
    for (Column& column : columns) column.comment = comments.columns[column.name];
  }
  return columns;
}

std::vector<Column> CatalogReader::Columns(duckdb::unique_ptr<duckdb::SQLStatement> query) const {
  duckdb::Planner planner(context_);
  try {
    planner.CreatePlan(std::move(query));
  } catch (const std::exception& error) {
    throw ToError(error);
  }
  return Zip(planner.names, planner.types);
}

SchemaPtr CatalogReader::Schema(const std::vector<Column>& columns) const {
  const std::string time_zone = context_.GetClientProperties().time_zone;
  arrow::FieldVector fields;
  for (const Column& column : columns) {
    auto field = arrow::field(column.name, ArrowTypeOf(column.type, time_zone));
    if (!column.comment.empty()) {
      field = field->WithMetadata(
          arrow::key_value_metadata({std::string(kCommentKey)}, {column.comment}));
    }
    fields.push_back(std::move(field));
  }
  return arrow::schema(std::move(fields));
}

std::vector<FunctionInfo> CatalogReader::Functions() const {
  std::map<std::string, FunctionInfo> functions;
  const auto add = [&](duckdb::CatalogEntry& entry) {
    const bool is_table_function = entry.type == CatalogType::TABLE_FUNCTION_ENTRY;
    if (entry.internal && !IsPublicName(entry.name)) return;
    if (entry.internal && !IsFunctionAllowed(entry.name, is_table_function)) return;
    const auto& descriptions = entry.Cast<duckdb::FunctionEntry>().descriptions;
    functions.try_emplace(
        entry.name,
        FunctionInfo{
            entry.name,
            descriptions.empty() ? TextOf(entry.comment) : descriptions.front().description,
            is_table_function || entry.type == CatalogType::TABLE_MACRO_ENTRY});
  };
  const std::pair<std::string, std::string> schemas[] = {{TEMP_CATALOG, DEFAULT_SCHEMA},
                                                         {kLakeCatalog, CurrentDatabase(context_)},
                                                         {SYSTEM_CATALOG, DEFAULT_SCHEMA}};
  for (const auto& [catalog, name] : schemas) {
    if (catalog == kLakeCatalog && !IsShown(context_, {name})) continue;
    if (auto schema = duckdb::Catalog::GetSchema(context_, catalog, name, kOrNull)) {
      schema->Scan(context_, CatalogType::SCALAR_FUNCTION_ENTRY, add);
      schema->Scan(context_, CatalogType::TABLE_FUNCTION_ENTRY, add);
    }
  }
  return ValuesOf(functions);
}

}  // namespace foxtail::worker
