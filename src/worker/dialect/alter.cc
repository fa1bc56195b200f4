#include <fmt/format.h>

#include <utility>

#include "base/text.h"
#include "worker/dialect/columns.h"
#include "worker/dialect/errors.h"
#include "worker/dialect/quote.h"
#include "worker/dialect/render.h"
#include "worker/dialect/statements.h"
#include "worker/dialect/table_clauses.h"
#include "worker/dialect/types.h"

namespace foxtail::worker {
namespace {

struct Target {
  bool is_view = false;
  bool if_exists = false;
  TableRef table;

  [[nodiscard]] std::string_view kind() const { return is_view ? "VIEW" : "TABLE"; }

  [[nodiscard]] std::string Alter(std::string_view action) const {
    return JoinSql({"ALTER", kind(), if_exists ? "IF EXISTS" : "", table.sql, action});
  }
};

RunSql Rename(Cursor& cursor, Target target, const TableLookup& find_table) {
  const TableName to = cursor.TakeTable().name;
  std::string database = target.table.name.database;
  if (const std::optional<TableFacts> facts = find_table(target.table.name)) {
    target.is_view = target.is_view || facts->is_view;  // dbt renames views with ALTER TABLE.
    database = facts->database;
  } else if (database.empty() && !to.database.empty()) {
    if (target.if_exists) return {};
    throw NoSuchTable(target.table.name.as_written);
  }
  if (!to.database.empty() && !EqualsIgnoreCase(to.database, database)) {
    throw UnsupportedSql(
        "RENAME TO cannot move a table to another database. Use CREATE TABLE ... AS SELECT.");
  }
  return {{target.Alter("RENAME TO " + QuoteName(to.name))}, {}};
}

// Hive's lists of columns may stand in parentheses or not.
std::string_view TakeList(Cursor& cursor) {
  return cursor.At('(') ? cursor.TakeGroup() : cursor.TakeRest();
}

RunSql AddColumns(Cursor& cursor, const Target& target) {
  const std::string_view action =
      cursor.Accept("IF NOT EXISTS") ? "ADD COLUMN IF NOT EXISTS" : "ADD COLUMN";
  RunSql run;
  if (cursor.Next().At('.')) {  // A new field of a struct.
    const std::string field = cursor.TakeTable().sql;
    const std::string type = TakeHiveType(cursor).value_or("");
    run.steps.push_back(target.Alter(JoinSql({action, field, type, Render(cursor.TakeRest())})));
    return run;
  }
  for (const ColumnDefinition& column : ParseColumns(TakeList(cursor))) {
    run.steps.push_back(target.Alter(JoinSql({action, column.sql})));
    if (column.comment) {
      run.steps.push_back(CommentOnColumn(target.table, column.name, *column.comment));
    }
  }
  cursor.AcceptAny({"CASCADE", "RESTRICT"});
  return run;
}

RunSql DropColumns(Cursor& cursor, const Target& target) {
  const std::string_view action =
      cursor.Accept("IF EXISTS") ? "DROP COLUMN IF EXISTS" : "DROP COLUMN";
  RunSql run;
  Cursor list(TakeList(cursor));
  do {
    run.steps.push_back(target.Alter(JoinSql({action, list.TakeTable().sql})));
  } while (list.Accept(','));
  list.ExpectEnd();
  return run;
}

// Hive's CHANGE old new type, from the new name on.
RunSql RedefineColumn(Cursor& cursor, const Target& target, const std::string& column) {
  const std::string name = cursor.TakeName();
  std::string type = TakeHiveType(cursor).value_or("");
  if (type.empty()) {
    type = Render(cursor.TakeItem({"COMMENT", "FIRST", "AFTER", "CASCADE", "RESTRICT"}));
  }
  if (type.empty()) cursor.Fail("a type");
  RunSql run{{target.Alter(JoinSql({"ALTER COLUMN", QuoteName(column), "TYPE", type}))}, {}};
  if (name != column) {
    run.steps.push_back(
        target.Alter(JoinSql({"RENAME COLUMN", QuoteName(column), "TO", QuoteName(name)})));
  }
  if (cursor.Accept("COMMENT")) {
    run.steps.push_back(CommentOnColumn(target.table, name, cursor.TakeString()));
  }
  if (cursor.AtAny({"FIRST", "AFTER"})) throw UnsupportedSql("A column cannot be moved.");
  cursor.AcceptAny({"CASCADE", "RESTRICT"});
  return run;
}

std::optional<RunSql> AlterColumn(Cursor& cursor, const Target& target, bool may_redefine) {
  const std::string column = cursor.TakeName();
  if (cursor.Next().AtString() && cursor.Accept("COMMENT")) {
    return RunSql{{CommentOnColumn(target.table, column, cursor.TakeString())}, {}};
  }
  if (!cursor.AcceptAny({"TYPE", "SET DATA TYPE"})) {
    if (!may_redefine || cursor.AtAny({"SET", "DROP"})) return std::nullopt;
    return RedefineColumn(cursor, target, column);
  }
  const std::string type = TakeHiveType(cursor).value_or("");
  return RunSql{{target.Alter(JoinSql(
                    {"ALTER COLUMN", QuoteName(column), "TYPE", type, Render(cursor.TakeRest())}))},
                {}};
}

RunSql SetProperties(Cursor& cursor, const Target& target) {
  TableClauses clauses;
  TakeProperties(cursor, "TBLPROPERTIES", clauses);
  RunSql run{{}, std::move(clauses.warnings)};
  if (clauses.comment) {
    run.steps.push_back(fmt::format("COMMENT ON {} {} IS {}", target.kind(), target.table.sql,
                                    QuoteString(*clauses.comment)));
  }
  return run;
}

// The comment is the only property that is kept, so no other needs removing.
RunSql UnsetProperties(Cursor& cursor, const Target& target) {
  cursor.Accept("IF EXISTS");
  RunSql run;
  Cursor list(cursor.TakeGroup());
  do {
    const std::string key = list.AtString() ? list.TakeString() : list.TakeTable().name.as_written;
    if (EqualsIgnoreCase(key, "comment")) {
      run.steps = {JoinSql({"COMMENT ON", target.kind(), target.table.sql, "IS NULL"})};
    }
  } while (list.Accept(','));
  list.ExpectEnd();
  return run;
}

RunSql ReplaceQuery(Cursor& cursor, const Target& target, const TableLookup& find_table) {
  if (cursor.AtEnd()) cursor.Fail("a query");
  const std::optional<TableFacts> view = find_table(target.table.name);
  if (!view && target.if_exists) return {};
  if (!view) throw NoSuchTable(target.table.name.as_written);
  if (!view->is_view) {
    throw UnsupportedSql(
        fmt::format("{} is a table, not a view.", Printable(target.table.name.as_written)));
  }
  RunSql run{{JoinSql({"CREATE OR REPLACE", view->database.empty() ? "TEMPORARY" : "", "VIEW",
                       target.table.sql, "AS", Render(cursor.TakeRest())})},
             {}};
  if (!view->comment.empty()) {
    run.steps.push_back(
        JoinSql({"COMMENT ON VIEW", target.table.sql, "IS", QuoteString(view->comment)}));
  }
  return run;
}

RunSql AlterDatabase(Cursor& cursor) {
  cursor.TakeTable();
  if (cursor.AtAny({"SET LOCATION", "SET MANAGEDLOCATION"})) throw PathRefused("LOCATION");
  if (!cursor.AcceptAny({"SET DBPROPERTIES", "SET PROPERTIES"})) cursor.Fail("SET DBPROPERTIES");
  TableClauses clauses;
  TakeProperties(cursor, "DBPROPERTIES", clauses);
  cursor.ExpectEnd();
  return {{}, std::move(clauses.warnings)};
}

RunSql AddPartitions(Cursor& cursor) {
  while (cursor.Accept("PARTITION")) cursor.TakeGroup();
  if (cursor.At("LOCATION")) throw PathRefused("LOCATION");
  return {{}, {"ADD PARTITION is ignored: a partition appears with its first row."}};
}

RunSql DropPartitions(Cursor& cursor, const Target& target) {
  RunSql run;
  do {
    TakePartitionDelete(cursor, target.table, run);
  } while (cursor.Accept(','));
  cursor.Accept("PURGE");
  return run;
}

// Takes `verb` and `condition`, if PARTITION (...) follows them.
bool AcceptBeforePartition(Cursor& cursor, std::string_view verb, std::string_view condition) {
  Cursor ahead = cursor;
  if (!ahead.Accept(verb)) return false;
  ahead.Accept(condition);
  if (!ahead.At("PARTITION") || !ahead.Next().At('(')) return false;
  cursor = ahead;
  return true;
}

std::optional<RunSql> TakeAction(Cursor& cursor, const Target& target,
                                 const TableLookup& find_table) {
  if (cursor.Accept("RENAME TO")) return Rename(cursor, target, find_table);
  if (cursor.Accept("SET TBLPROPERTIES")) return SetProperties(cursor, target);
  if (cursor.Accept("UNSET TBLPROPERTIES")) return UnsetProperties(cursor, target);
  if (target.is_view && cursor.Accept("AS")) return ReplaceQuery(cursor, target, find_table);
  if (cursor.At("SET LOCATION")) throw PathRefused("LOCATION");
  if (cursor.Accept("RECOVER PARTITIONS")) return RunSql{};
  if (AcceptBeforePartition(cursor, "ADD", "IF NOT EXISTS")) return AddPartitions(cursor);
  if (AcceptBeforePartition(cursor, "DROP", "IF EXISTS")) return DropPartitions(cursor, target);
  if (cursor.AcceptAny({"ADD COLUMNS", "ADD COLUMN"})) return AddColumns(cursor, target);
  if (cursor.Accept("DROP COLUMNS")) return DropColumns(cursor, target);
  if (cursor.AcceptAny({"ALTER COLUMN", "ALTER"})) return AlterColumn(cursor, target, false);
  if (cursor.AcceptAny({"CHANGE COLUMN", "CHANGE"})) return AlterColumn(cursor, target, true);
  return std::nullopt;
}

}  // namespace

std::optional<RunSql> TranslateAlter(Cursor cursor, const TableLookup& find_table) {
  if (cursor.AcceptAny({"ALTER DATABASE", "ALTER SCHEMA", "ALTER NAMESPACE"})) {
    return AlterDatabase(cursor);
  }
  Target target;
  target.is_view = cursor.Accept("ALTER VIEW");
  if (!target.is_view && !cursor.Accept("ALTER TABLE")) return std::nullopt;
  target.if_exists = cursor.Accept("IF EXISTS");
  target.table = cursor.TakeTable();
  std::optional<RunSql> run = TakeAction(cursor, target, find_table);
  if (run && !run->steps.empty()) cursor.ExpectEnd();
  return run;
}

}  // namespace foxtail::worker
