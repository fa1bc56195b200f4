#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "worker/dialect/columns.h"
#include "worker/dialect/errors.h"
#include "worker/dialect/quote.h"
#include "worker/dialect/render.h"
#include "worker/dialect/statements.h"
#include "worker/dialect/table_clauses.h"

namespace foxtail::worker {
namespace {

constexpr std::string_view kNoIndexes =
    "The index is ignored: the warehouse has none, and skips files by their statistics instead.";

// A CREATE TABLE or CREATE VIEW.
struct Creation {
  bool is_view = false;
  bool or_replace = false;
  bool temporary = false;
  bool if_not_exists = false;
  TableRef table;
  std::vector<ColumnDefinition> columns;
  TableClauses clauses;
  std::string query;  // What follows AS.
  std::string tail;   // Clauses of DuckDB's own.

  [[nodiscard]] std::string_view kind() const { return is_view ? "VIEW" : "TABLE"; }

  [[nodiscard]] std::string Head() const {
    return JoinSql({"CREATE", or_replace ? "OR REPLACE" : "", temporary ? "TEMPORARY" : "", kind(),
                    if_not_exists ? "IF NOT EXISTS" : "", table.sql, ColumnList(columns), tail});
  }
};

void TakeDefinition(Cursor& cursor, Creation& creation) {
  creation.if_not_exists = cursor.Accept("IF NOT EXISTS");
  creation.table = cursor.TakeTable();
  if (!creation.is_view && cursor.Accept("LIKE")) {
    creation.query = fmt::format("SELECT * FROM {} LIMIT 0", cursor.TakeTable().sql);
  } else if (cursor.At('(')) {
    creation.columns = ParseColumns(cursor.TakeGroup());
  }
  creation.clauses = TakeTableClauses(cursor);
  // Spark makes AS optional.
  if (creation.query.empty() && (cursor.Accept("AS") || cursor.At("SELECT"))) {
    if (cursor.AtEnd()) cursor.Fail("a query");
    creation.query = Render(cursor.TakeRest());
  }
  creation.tail = Render(cursor.TakeRest());

  const std::vector<ColumnDefinition>& added = creation.clauses.partition_columns;
  if (!added.empty() && !creation.query.empty()) {
    throw SyntaxError("With a query or LIKE, PARTITIONED BY names columns without their types.");
  }
  creation.columns.insert(creation.columns.end(), added.begin(), added.end());
}

// The steps that give the new table its partitions and comments.
std::vector<std::string> Refinements(Creation& creation) {
  TableClauses& clauses = creation.clauses;
  std::vector<std::string> steps;
  if (!clauses.partition_keys.empty() && (creation.temporary || creation.is_view)) {
    clauses.partition_keys.clear();
    clauses.warnings.emplace_back("PARTITIONED BY is ignored for views and temporary tables.");
  }
  if (!clauses.partition_keys.empty()) {
    steps.push_back(fmt::format("ALTER TABLE {} SET PARTITIONED BY ({})", creation.table.sql,
                                fmt::join(clauses.partition_keys, ", ")));
  }
  if (clauses.comment) {
    steps.push_back(fmt::format("COMMENT ON {} {} IS {}", creation.kind(), creation.table.sql,
                                QuoteString(*clauses.comment)));
  }
  for (const ColumnDefinition& column : creation.columns) {
    if (!column.comment) continue;
    if (creation.is_view) {
      clauses.warnings.emplace_back("Comments on a view's columns are ignored.");
      break;
    }
    steps.push_back(CommentOnColumn(creation.table, column.name, *column.comment));
  }
  return steps;
}

RunSql Plan(Creation creation, const TableLookup& find_table) {
  const std::vector<std::string> refinements = Refinements(creation);
  RunSql run{{}, std::move(creation.clauses.warnings)};
  if (creation.if_not_exists && !refinements.empty()) {
    if (find_table(creation.table.name)) return {};
    // Should another session create it first, failing is better than altering their table.
    creation.if_not_exists = false;
  }

  // Rows can be partitioned only as they are written, so such a table starts empty. The query may
  // read the table that it replaces, so then it runs first.
  const bool fill_later = !creation.query.empty() && !creation.clauses.partition_keys.empty();
  const bool staged = fill_later && creation.or_replace;
  if (staged) {
    run.steps.push_back(JoinSql({"CREATE TEMPORARY TABLE", kStagingTable, "AS", creation.query}));
    creation.query = JoinSql({"SELECT * FROM", kStagingTable});
  }
  run.steps.push_back(JoinSql({creation.Head(), creation.query.empty() ? "" : "AS", creation.query,
                               fill_later ? "WITH NO DATA" : ""}));
  run.steps.insert(run.steps.end(), refinements.begin(), refinements.end());
  if (fill_later) run.steps.push_back(JoinSql({"INSERT INTO", creation.table.sql, creation.query}));
  if (staged) run.steps.push_back(JoinSql({"DROP TABLE", kStagingTable}));
  return run;
}

RunSql CreateDatabase(Cursor& cursor) {
  const bool if_not_exists = cursor.Accept("IF NOT EXISTS");
  const TableRef database = cursor.TakeTable();
  TableClauses clauses;
  while (!cursor.AtEnd()) {
    if (cursor.AtAny({"LOCATION", "MANAGEDLOCATION"})) throw PathRefused("LOCATION");
    if (cursor.Accept("COMMENT")) {
      cursor.TakeString();
      clauses.warnings.emplace_back("The comment is ignored: databases have none.");
    } else if (cursor.AcceptAny({"WITH DBPROPERTIES", "WITH PROPERTIES"})) {
      TakeProperties(cursor, "DBPROPERTIES", clauses);
    } else {
      cursor.ExpectEnd();
    }
  }
  return {{JoinSql({"CREATE SCHEMA", if_not_exists ? "IF NOT EXISTS" : "", database.sql})},
          std::move(clauses.warnings)};
}

}  // namespace

std::optional<RunSql> TranslateCreate(Cursor cursor, const TableLookup& find_table) {
  if (!cursor.Accept("CREATE")) return std::nullopt;
  if (cursor.AcceptAny({"DATABASE", "SCHEMA", "NAMESPACE"})) return CreateDatabase(cursor);
  if (cursor.At("INDEX")) return RunSql{{}, {std::string(kNoIndexes)}};

  Creation creation;
  creation.or_replace = cursor.Accept("OR REPLACE");
  creation.temporary = cursor.AcceptAny({"TEMPORARY", "TEMP"});
  const bool external = cursor.Accept("EXTERNAL");
  creation.is_view = cursor.Accept("VIEW");
  if (!creation.is_view && !cursor.Accept("TABLE")) return std::nullopt;
  TakeDefinition(cursor, creation);
  if (external) {
    creation.clauses.warnings.emplace_back(
        "EXTERNAL is ignored: the table lives in the warehouse, and DROP TABLE deletes its rows.");
  }
  return Plan(std::move(creation), find_table);
}

std::optional<RunSql> TranslateCache(Cursor cursor, const TableLookup& find_table) {
  if (cursor.AtAny({"UNCACHE TABLE", "CLEAR CACHE"})) return RunSql{};
  if (!cursor.AcceptAny({"CACHE TABLE", "CACHE LAZY TABLE"})) return std::nullopt;
  const TableRef table = cursor.TakeTable();
  if (cursor.Accept("OPTIONS")) cursor.TakeGroup();
  RunSql run{{}, {"Nothing is cached: each query reads the table's files."}};
  if (!cursor.AtEnd()) {
    cursor.Accept("AS");
    run.steps = {JoinSql({"CREATE TEMPORARY VIEW", table.sql, "AS", Render(cursor.rest())})};
  } else if (!find_table(table.name)) {
    throw NoSuchTable(table.name.as_written);
  }
  return run;
}

std::optional<RunSql> TranslateDrop(Cursor cursor) {
  if (!cursor.Accept("DROP")) return std::nullopt;
  if (cursor.At("INDEX")) return RunSql{{}, {std::string(kNoIndexes)}};

  const bool is_database = cursor.AcceptAny({"DATABASE", "SCHEMA", "NAMESPACE"});
  if (!is_database && !cursor.Accept("TABLE")) return std::nullopt;
  const bool if_exists = cursor.Accept("IF EXISTS");
  const TableRef target = cursor.TakeTable();
  if (!is_database) cursor.Accept("PURGE");
  return RunSql{{JoinSql({is_database ? "DROP SCHEMA" : "DROP TABLE", if_exists ? "IF EXISTS" : "",
                          target.sql, Render(cursor.rest())})},
                {}};
}

}  // namespace foxtail::worker
