#pragma once

#include <cstdint>
#include <duckdb/common/types.hpp>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/arrow_support.h"

namespace duckdb {
class CatalogEntry;
class ClientContext;
class SQLStatement;
}  // namespace duckdb

namespace foxtail::worker {

// A table or a view. It is valid within the transaction that found it.
struct Relation {
  enum class Kind : std::uint8_t { kTable, kView, kFiles, kStore };

  Kind kind = Kind::kFiles;
  std::string database;  // Empty if it is temporary.
  std::string name;
  std::string comment;
  duckdb::CatalogEntry* entry = nullptr;  // Null for files and the store.

  [[nodiscard]] bool temporary() const { return database.empty(); }
};

struct Column {
  std::string name;
  duckdb::LogicalType type;
  std::string comment;
};

struct FunctionInfo {
  std::string name;
  std::string description;
  bool returns_table = false;
};

// What a session can see: the warehouse, the FileTables, the table store and its temporary objects
// as one catalog. Use it on a user's connection, in a transaction. Names are matched without regard
// to case, and lists are sorted by name. The store is asked only about its own database; if it does
// not answer, lists go without its tables and the job gets a warning. What the job's access
// rules hide is in no list, and is not found.
class CatalogReader {
 public:
  explicit CatalogReader(duckdb::ClientContext& context) : context_(context) {}

  // Those that are `wanted`, or all. The store's is listed only if it has a table for the user.
  [[nodiscard]] std::vector<std::string> Databases(
      const std::function<bool(const std::string&)>& wanted = {}) const;
  // The name as it is stored. Throws if there is no such database.
  [[nodiscard]] std::string RequireDatabase(const std::string& name) const;
  [[nodiscard]] bool InWarehouse(const std::string& database) const;
  // Whether the store's tables appear in it. Needs no transaction.
  [[nodiscard]] bool IsStoreDatabase(const std::string& database) const;

  // These open no data file.
  [[nodiscard]] std::vector<Relation> Relations(const std::string& database) const;
  [[nodiscard]] std::vector<Relation> TemporaryRelations() const;
  // With an empty `database`, looks where a query would. Throws if the store has to be asked
  // and refuses or fails.
  [[nodiscard]] std::optional<Relation> Find(const std::string& database,
                                             const std::string& name) const;
  // The same, in the store alone.
  [[nodiscard]] std::optional<Relation> FindInStore(const std::string& database,
                                                    const std::string& name) const;
  // The name in `database` that `name` may be a slip for; otherwise empty.
  [[nodiscard]] std::string SimilarName(const std::string& database, const std::string& name) const;

  // Throws Error if the files cannot be read, or if the view no longer binds.
  [[nodiscard]] std::vector<Column> Columns(const Relation& relation) const;
  [[nodiscard]] std::vector<Column> Columns(duckdb::unique_ptr<duckdb::SQLStatement> query) const;
  // With those that the access rules hide, for writing statements that the rules will check.
  [[nodiscard]] std::vector<Column> AllColumns(const Relation& relation) const;
  // Throws if the access rules keep any of its rows, columns or values from the user.
  void RequireSightOfAll(const Relation& relation) const;
  // As a query of the columns would return them, with their comments.
  [[nodiscard]] SchemaPtr Schema(const std::vector<Column>& columns) const;

  // Those that the session may call.
  [[nodiscard]] std::vector<FunctionInfo> Functions() const;

 private:
  duckdb::ClientContext& context_;
};

}  // namespace foxtail::worker
