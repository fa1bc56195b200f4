#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

// What a client's statement asks of the engine. Names are unquoted; an empty database means the
// session's current one; patterns are NamePattern::Show's.
namespace foxtail::worker {

struct TableName {
  std::string database;
  std::string name;
  std::string as_written;  // Clients look for this in a "not found" error.
};

// SQL for DuckDB. Each step is one statement. Several steps run in one transaction, and then none
// returns rows. With no steps, the statement has no meaning here and succeeds.
struct RunSql {
  std::vector<std::string> steps;
  std::vector<std::string> warnings;  // For the operation's log: what was ignored, and why.
  // If the steps delete partitions by the values of columns: of which table, and which columns.
  TableName partitioned_table;
  std::vector<std::string> partition_columns;
};

struct UseDatabase {
  std::string database;
};

struct ShowCatalogs {
  std::string pattern;
};

struct ShowDatabases {
  std::string pattern;
};

struct ShowTables {
  enum class Form : std::uint8_t { kTables, kViews, kExtended };
  Form form = Form::kTables;
  std::string database;
  std::string pattern;
};

struct ShowColumns {
  TableName table;
};

struct ShowCreateTable {
  TableName table;
};

struct ShowPartitions {
  TableName table;
};

struct ShowTableProperties {
  TableName table;
};

struct ShowFunctions {
  enum class Scope : std::uint8_t { kAll, kSystem, kUser };
  std::string pattern;
  Scope scope = Scope::kAll;
};

// In the next three, `text` is all that follows DESCRIBE, for MayBeMissingTable.
struct DescribeTable {
  TableName table;
  bool extended = false;
  std::string column;  // Empty for all.
  std::string text;
};

struct DescribeDatabase {
  std::string database;
  std::string text;
};

struct DescribeQuery {
  std::string sql;  // For DuckDB.
  std::string text;
};

using Command = std::variant<RunSql, UseDatabase, ShowCatalogs, ShowDatabases, ShowTables,
                             ShowColumns, ShowCreateTable, ShowPartitions, ShowTableProperties,
                             ShowFunctions, DescribeTable, DescribeDatabase, DescribeQuery>;

}  // namespace foxtail::worker
