#include "worker/access/checks.h"

#include <fmt/format.h>

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/planner/binder.hpp>

#include "base/text.h"
#include "worker/connection.h"
#include "worker/errors.h"
#include "worker/names.h"

namespace foxtail::worker {
namespace {

std::string FullName(const Object& object) {
  std::string name(object.database);
  if (object.table) name += fmt::format(".{}", *object.table);
  if (object.column) name += fmt::format(".{}", *object.column);
  return name;
}

}  // namespace

const Rules* RulesOf(duckdb::ClientContext& context) {
  return Caller::Find(context) == nullptr ? nullptr : CurrentJob(context)->access().rules.get();
}

bool IsShown(duckdb::ClientContext& context, const Object& object) {
  const Rules* rules = RulesOf(context);
  return rules == nullptr || rules->Shows(object);
}

void NoteTable(duckdb::ClientContext& context, const Object& object) {
  CurrentJob(context)->NoteTable(ToLower(FullName({object.database, object.table})));
}

Error Lacks(const Rules& rules, Privilege privilege, const Object& object) {
  const std::string_view kind = object.column ? "column" : (object.table ? "table" : "database");
  return Lacks(rules, privilege, fmt::format("the {} {}", kind, Printable(FullName(object))));
}

Error Lacks(const Rules& rules, Privilege privilege, std::string_view what) {
  return Denied(fmt::format("The user {} lacks the privilege {} on {}", Printable(rules.user),
                            NameOf(privilege), what));
}

void Require(const Rules& rules, Privilege privilege, const Object& object) {
  if (!rules.Allows(privilege, object)) throw Lacks(rules, privilege, object);
}

void RequireAllOf(const Rules& rules, const Object& table,
                  const std::vector<std::string>& columns) {
  if (rules.SeesAllOf(table.database, table.table.value(), columns)) return;
  throw Lacks(rules, Privilege::kSelect,
              fmt::format("all of the table {}, without a filter or mask, which this needs",
                          Printable(FullName(table))));
}

void RequireAllOf(const Rules& rules, duckdb::CatalogEntry& entry) {
  const Object object = ObjectOf(entry);
  if (entry.type == duckdb::CatalogType::TABLE_ENTRY) {
    RequireAllOf(rules, object,
                 entry.Cast<duckdb::TableCatalogEntry>().GetColumns().GetColumnNames());
  } else if (!rules.ReadsView(object.database, entry.name)) {
    throw Lacks(rules, Privilege::kSelect, "all of the view " + Printable(FullName(object)));
  }
}

bool IsInWarehouse(duckdb::CatalogEntry& entry) {
  return entry.ParentCatalog().GetName() == kLakeCatalog;
}

Object ObjectOf(duckdb::CatalogEntry& entry) { return {entry.ParentSchema().name, entry.name}; }

void AllowOnlyBuiltIns(duckdb::Binder& binder) {
  binder.SetCatalogLookupCallback([](duckdb::CatalogEntry& entry) {
    if (entry.internal || entry.type == duckdb::CatalogType::SCHEMA_ENTRY) return;
    ThrowThroughDuckDb(Denied(fmt::format(
        "{} is not built in, and cannot be used to enforce access rules", Printable(entry.name))));
  });
}

}  // namespace foxtail::worker
