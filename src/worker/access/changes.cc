#include "worker/access/changes.h"

#include <algorithm>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/parser/parsed_data/alter_table_info.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/parser/parsed_data/drop_info.hpp>
#include <duckdb/planner/operator/logical_create.hpp>
#include <duckdb/planner/operator/logical_create_table.hpp>
#include <duckdb/planner/operator/logical_delete.hpp>
#include <duckdb/planner/operator/logical_insert.hpp>
#include <duckdb/planner/operator/logical_merge_into.hpp>
#include <duckdb/planner/operator/logical_simple.hpp>
#include <duckdb/planner/operator/logical_update.hpp>
#include <string>

#include "base/text.h"
#include "worker/access/checks.h"
#include "worker/connection.h"
#include "worker/names.h"

namespace foxtail::worker {
namespace {

using duckdb::AlterTableType;
using duckdb::CatalogType;
using duckdb::OnCreateConflict;
using Operator = duckdb::LogicalOperatorType;

constexpr auto kOrNull = duckdb::OnEntryNotFound::RETURN_NULL;

bool IsRelation(CatalogType type) {
  return type == CatalogType::TABLE_ENTRY || type == CatalogType::VIEW_ENTRY;
}

class Changes {
 public:
  explicit Changes(duckdb::ClientContext& context) : context_(context), rules_(RulesOf(context)) {}

  bool Check(duckdb::LogicalOperator& op) {
    switch (op.type) {
      case Operator::LOGICAL_INSERT:
        Insert(op.Cast<duckdb::LogicalInsert>());
        return true;
      case Operator::LOGICAL_UPDATE:
        Rewrite(op.Cast<duckdb::LogicalUpdate>().table);
        return true;
      case Operator::LOGICAL_DELETE:
        Rewrite(op.Cast<duckdb::LogicalDelete>().table);
        return true;
      case Operator::LOGICAL_MERGE_INTO:
        Rewrite(op.Cast<duckdb::LogicalMergeInto>().table);
        return true;
      case Operator::LOGICAL_CREATE_TABLE: {
        auto& create = op.Cast<duckdb::LogicalCreateTable>();
        Create(create.schema, create.info->Base().table, create.info->Base().on_conflict);
        return true;
      }
      case Operator::LOGICAL_CREATE_VIEW: {
        auto& create = op.Cast<duckdb::LogicalCreate>();
        Create(*create.schema, create.info->Cast<duckdb::CreateViewInfo>().view_name,
               create.info->on_conflict);
        return true;
      }
      case Operator::LOGICAL_CREATE_SCHEMA:
        CreateDatabase(*op.Cast<duckdb::LogicalCreate>().info);
        return true;
      case Operator::LOGICAL_CREATE_TYPE:  // As PIVOT does.
      case Operator::LOGICAL_CREATE_SEQUENCE:
        return op.Cast<duckdb::LogicalCreate>().schema->catalog.IsTemporaryCatalog();
      case Operator::LOGICAL_DROP:
        return Drop(op.Cast<duckdb::LogicalSimple>().info->Cast<duckdb::DropInfo>());
      case Operator::LOGICAL_ALTER:
        return Alter(op.Cast<duckdb::LogicalSimple>().info->Cast<duckdb::AlterInfo>());
      default:
        return false;
    }
  }

 private:
  // Notes the object, and says whether there are rules to check.
  bool Concerns(const Object& object) {
    NoteTable(context_, object);
    return rules_ != nullptr;
  }

  duckdb::optional_ptr<duckdb::CatalogEntry> Find(const std::string& database,
                                                  const std::string& name) {
    return duckdb::Catalog::GetEntry(context_, kLakeCatalog, database,
                                     duckdb::EntryLookupInfo(CatalogType::TABLE_ENTRY, name),
                                     kOrNull);
  }

  // `given` is LogicalInsert's column_index_map. If it gives no column, all are meant.
  void RequireInsert(duckdb::TableCatalogEntry& table,
                     const duckdb::physical_index_vector_t<duckdb::idx_t>& given) {
    const auto is_given = [](duckdb::idx_t at) { return at != duckdb::DConstants::INVALID_INDEX; };
    const bool all = std::ranges::none_of(given, is_given);
    for (const duckdb::ColumnDefinition& column : table.GetColumns().Physical()) {
      if (!all && !is_given(given[column.Physical()])) continue;
      Require(*rules_, Privilege::kInsert, {table.schema.name, table.name, column.Name()});
    }
  }

  void Insert(duckdb::LogicalInsert& insert) {
    if (!IsInWarehouse(insert.table) || !Concerns(ObjectOf(insert.table))) return;
    RequireInsert(insert.table, insert.column_index_map);
    if (insert.return_chunk) RequireAllOf(*rules_, insert.table);
  }

  void Rewrite(duckdb::TableCatalogEntry& table) {
    if (!IsInWarehouse(table) || !Concerns(ObjectOf(table))) return;
    RequireInsert(table, {});
    RequireAllOf(*rules_, table);
  }

  void Create(duckdb::SchemaCatalogEntry& schema, const std::string& name,
              OnCreateConflict on_conflict) {
    const Object table{schema.name, name};
    if (schema.catalog.IsTemporaryCatalog() || !Concerns(table)) return;
    Require(*rules_, Privilege::kCreate, table);
    if (on_conflict == OnCreateConflict::REPLACE_ON_CONFLICT) {
      Require(*rules_, Privilege::kDrop, table);
    }
    if (!Find(schema.name, name)) CurrentJob(context_)->findings().created = {schema.name, name};
  }

  void CreateDatabase(const duckdb::CreateInfo& info) {
    if (!Concerns({info.schema})) return;
    Require(*rules_, Privilege::kCreate, {info.schema});
    if (info.on_conflict == OnCreateConflict::REPLACE_ON_CONFLICT) DropDatabase(info.schema);
  }

  void DropDatabase(const std::string& name) {
    Require(*rules_, Privilege::kDrop, {name});
    auto schema = duckdb::Catalog::GetSchema(context_, kLakeCatalog, name, kOrNull);
    if (!schema) return;
    schema->Scan(context_, CatalogType::TABLE_ENTRY, [&](duckdb::CatalogEntry& entry) {
      if (rules_->Allows(Privilege::kDrop, {name, entry.name})) return;
      throw Lacks(*rules_, Privilege::kDrop, "a table of the database " + Printable(name));
    });
  }

  // Here and in Alter(), the binder has filled in the catalog and the schema of what exists.
  bool Drop(const duckdb::DropInfo& info) {
    if (info.type == CatalogType::SCHEMA_ENTRY) {
      if (Concerns({info.name})) DropDatabase(info.name);
      return true;
    }
    if (info.catalog == TEMP_CATALOG || info.schema.empty()) return true;
    const Object table{info.schema, info.name};
    if (!IsRelation(info.type)) return false;
    if (Concerns(table)) Require(*rules_, Privilege::kDrop, table);
    return true;
  }

  bool Alter(duckdb::AlterInfo& info) {
    if (info.catalog == TEMP_CATALOG) return true;
    if (!IsRelation(info.GetCatalogType())) return false;
    const std::string database = info.schema.empty() ? CurrentDatabase(context_) : info.schema;
    if (!Concerns({database, info.name})) return true;
    // The comments and partitions of a new table are further steps of its CREATE.
    if (CurrentJob(context_)->findings().created == std::pair(database, info.name)) return true;
    RequireForAlter(info, database);
    if (auto entry = Find(database, info.name)) RequireAllOf(*rules_, *entry);
    return true;
  }

  void RequireForAlter(duckdb::AlterInfo& info, const std::string& database) {
    const AlterTableType type = info.type == duckdb::AlterType::ALTER_TABLE
                                    ? info.Cast<duckdb::AlterTableInfo>().alter_table_type
                                    : AlterTableType::INVALID;
    if (type == AlterTableType::ADD_COLUMN) {
      const std::string& column = info.Cast<duckdb::AddColumnInfo>().new_column.Name();
      return Require(*rules_, Privilege::kCreate, {database, info.name, column});
    }
    if (type == AlterTableType::REMOVE_COLUMN) {
      const std::string& column = info.Cast<duckdb::RemoveColumnInfo>().removed_column;
      return Require(*rules_, Privilege::kDrop, {database, info.name, column});
    }
    Require(*rules_, Privilege::kCreate, {database, info.name});
    Require(*rules_, Privilege::kDrop, {database, info.name});
    if (type != AlterTableType::RENAME_TABLE && info.type != duckdb::AlterType::ALTER_VIEW) return;
    const Object renamed{database, type == AlterTableType::RENAME_TABLE
                                       ? info.Cast<duckdb::RenameTableInfo>().new_table_name
                                       : info.Cast<duckdb::RenameViewInfo>().new_view_name};
    NoteTable(context_, renamed);
    Require(*rules_, Privilege::kCreate, renamed);
  }

  duckdb::ClientContext& context_;
  const Rules* rules_;
};

}  // namespace

bool CheckChange(duckdb::ClientContext& context, duckdb::LogicalOperator& op) {
  return Changes(context).Check(op);
}

}  // namespace foxtail::worker
