#include <utility>

#include "base/text.h"
#include "worker/dialect/errors.h"
#include "worker/dialect/render.h"
#include "worker/dialect/statements.h"

namespace foxtail::worker {
namespace {

// Takes a keyword that could also be a name, which it is if nothing but a dot follows.
bool AcceptModifier(Cursor& cursor, std::initializer_list<std::string_view> words) {
  const Cursor next = cursor.Next();
  return !next.AtEnd() && !next.At('.') && cursor.AcceptAny(words);
}

// SQLAlchemy does not quote names, and those that come from files often hold hyphens.
std::string TakeLooseName(Cursor& cursor) {
  const auto at_number = [&] { return cursor.token().kind == TokenKind::kNumber; };
  std::string name = !cursor.AtName() && at_number() ? cursor.Take().Value() : cursor.TakeName();
  while (cursor.gap().empty() &&
         (cursor.At('-') || at_number() || cursor.token().kind == TokenKind::kWord)) {
    name += cursor.Take().text;
  }
  return name;
}

// Spark's tools put its one catalog in front of names.
void SkipCatalog(Cursor& cursor) {
  if (cursor.AtName() && EqualsIgnoreCase(cursor.token().Value(), "spark_catalog") &&
      cursor.Next().At('.')) {
    cursor = cursor.Next().Next();
  }
}

std::string TakeDatabase(Cursor& cursor) {
  SkipCatalog(cursor);
  return TakeLooseName(cursor);
}

TableName TakeTableName(Cursor& cursor) {
  const Cursor start = cursor;
  TableName table;
  SkipCatalog(cursor);
  table.name = TakeLooseName(cursor);
  if (cursor.Accept('.')) table.database = std::exchange(table.name, TakeLooseName(cursor));
  table.as_written = cursor.Since(start);
  return table;
}

std::string TakeOptionalDatabase(Cursor& cursor) {
  return cursor.AcceptAny({"FROM", "IN"}) ? TakeDatabase(cursor) : "";
}

std::string TakeOptionalPattern(Cursor& cursor) {
  if (!cursor.Accept("LIKE") && cursor.AtEnd()) return "";
  if (!cursor.AtName()) return cursor.TakeString();
  return cursor.TakeName();
}

// For commands that could be narrowed in Hive, where showing everything would be a wrong answer.
void RefuseFilter(const Cursor& cursor) {
  if (cursor.At("PARTITION") || cursor.At('(')) {
    throw UnsupportedSql("SHOW cannot be limited to one partition or property. Leave that out.");
  }
}

ShowTables TakeShowTables(Cursor& cursor, ShowTables::Form form) {
  std::string database = TakeOptionalDatabase(cursor);
  return {form, std::move(database), TakeOptionalPattern(cursor)};
}

ShowColumns TakeShowColumns(Cursor& cursor) {
  if (!cursor.AcceptAny({"FROM", "IN"})) cursor.Fail("FROM or IN");
  TableName table = TakeTableName(cursor);
  if (std::string database = TakeOptionalDatabase(cursor); !database.empty()) {
    if (!table.database.empty() && !EqualsIgnoreCase(table.database, database)) {
      throw SyntaxError("SHOW COLUMNS names two different databases.");
    }
    table.database = std::move(database);
  }
  return {std::move(table)};
}

ShowFunctions TakeShowFunctions(Cursor& cursor, ShowFunctions::Scope scope) {
  TakeOptionalDatabase(cursor);
  return {TakeOptionalPattern(cursor), scope};
}

std::optional<Command> TakeShow(Cursor& cursor) {
  using Scope = ShowFunctions::Scope;
  using Form = ShowTables::Form;
  if (cursor.AcceptAny({"DATABASES", "SCHEMAS", "NAMESPACES"})) {
    TakeOptionalDatabase(cursor);  // A catalog, of which there is one.
    return ShowDatabases{TakeOptionalPattern(cursor)};
  }
  if (cursor.Accept("TABLES")) return TakeShowTables(cursor, Form::kTables);
  if (cursor.Accept("VIEWS")) return TakeShowTables(cursor, Form::kViews);
  if (cursor.Accept("TABLE EXTENDED")) return TakeShowTables(cursor, Form::kExtended);
  if (cursor.Accept("COLUMNS")) return TakeShowColumns(cursor);
  if (cursor.AcceptAny({"CREATE TABLE", "CREATE VIEW"})) {
    ShowCreateTable show{TakeTableName(cursor)};
    cursor.Accept("AS SERDE");
    return show;
  }
  if (cursor.Accept("PARTITIONS")) return ShowPartitions{TakeTableName(cursor)};
  if (cursor.Accept("TBLPROPERTIES")) return ShowTableProperties{TakeTableName(cursor)};
  if (cursor.AcceptAny({"FUNCTIONS", "ALL FUNCTIONS"}))
    return TakeShowFunctions(cursor, Scope::kAll);
  if (cursor.Accept("SYSTEM FUNCTIONS")) return TakeShowFunctions(cursor, Scope::kSystem);
  if (cursor.Accept("USER FUNCTIONS")) return TakeShowFunctions(cursor, Scope::kUser);
  if (cursor.Accept("CATALOGS")) return ShowCatalogs{TakeOptionalPattern(cursor)};
  if (cursor.AcceptAny({"CURRENT NAMESPACE", "CURRENT DATABASE", "CURRENT SCHEMA"})) {
    return RunSql{{"SELECT 'spark_catalog' AS catalog, current_schema() AS namespace"}, {}};
  }
  return std::nullopt;
}

std::optional<DescribeTable> ParseDescribeTable(Cursor cursor) {
  if (AcceptModifier(cursor, {"SELECT", "FROM", "VALUES", "WITH", "SHOW", "DESCRIBE", "DESC",
                              "SUMMARIZE", "EXPLAIN", "PRAGMA", "CALL", "SET", "FUNCTION"})) {
    return std::nullopt;
  }
  DescribeTable describe;
  AcceptModifier(cursor, {"TABLE"});
  describe.extended = AcceptModifier(cursor, {"EXTENDED", "FORMATTED"});
  try {
    describe.table = TakeTableName(cursor);
    // Every partition has the table's columns.
    if (AcceptModifier(cursor, {"PARTITION"})) cursor.TakeGroup();
    if (cursor.AtName()) describe.column = cursor.TakeName();
    cursor.ExpectEnd();
  } catch (const Error&) {
    return std::nullopt;
  }
  return describe;
}

bool Exists(const TableName& table, const TableLookup& find_table) {
  try {
    return find_table(table).has_value();
  } catch (const Error&) {
    return true;  // Describing it gives the cause.
  }
}

// Whether `text` is one word, which means the same with quotes and without.
bool IsOneWord(std::string_view text) {
  const Token token = Cursor(text).token();
  return token.kind == TokenKind::kWord && token.text == text;
}

}  // namespace

std::optional<DescribeTable> DescribeUnquoted(std::string_view text,
                                              const TableLookup& find_table) {
  if (text.empty() || IsOneWord(text)) return std::nullopt;
  const TableName whole{"", std::string(text), std::string(text)};
  const bool whole_exists = Exists(whole, find_table);
  const std::size_t dot = text.find('.');
  if (dot != std::string_view::npos && dot > 0 && dot + 1 < text.size()) {
    const TableName split{whole.name.substr(0, dot), whole.name.substr(dot + 1), whole.name};
    // Looking a file up opens it, which the usual `database.table` can do without.
    if (!whole_exists && IsOneWord(split.database) && IsOneWord(split.name)) return std::nullopt;
    if (Exists(split, find_table)) return DescribeTable{.table = split, .text = whole.name};
  }
  if (!whole_exists) return std::nullopt;
  return DescribeTable{.table = whole, .text = whole.name};
}

Command TranslateDescribe(Cursor cursor, std::string_view text) {
  cursor.Take();
  if (AcceptModifier(cursor, {"DATABASE", "SCHEMA", "NAMESPACE"})) {
    AcceptModifier(cursor, {"EXTENDED"});
    DescribeDatabase describe{TakeDatabase(cursor), std::string(text)};
    cursor.ExpectEnd();
    return describe;
  }
  if (AcceptModifier(cursor, {"QUERY"})) {
    return DescribeQuery{Render(cursor.rest()), std::string(text)};
  }
  if (cursor.AtEnd()) cursor.Fail("a table's name");
  if (std::optional<DescribeTable> describe = ParseDescribeTable(cursor)) {
    describe->text = text;
    return *std::move(describe);
  }
  // pandas asks whether its query is a table, and looks for the query's exact text in the error.
  throw NoSuchTable(text, "To see the columns of a query, use DESCRIBE QUERY ...");
}

std::optional<Command> TranslateInspection(Cursor cursor) {
  std::optional<Command> command;
  if (cursor.Accept("USE")) {
    AcceptModifier(cursor, {"DATABASE", "SCHEMA", "NAMESPACE"});
    command = UseDatabase{TakeDatabase(cursor)};
  } else if (cursor.Accept("SHOW")) {
    command = TakeShow(cursor);
    if (command) RefuseFilter(cursor);
  }
  if (command) cursor.ExpectEnd();
  return command;
}

}  // namespace foxtail::worker
