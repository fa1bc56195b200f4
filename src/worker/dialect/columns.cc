#include "worker/dialect/columns.h"

#include <fmt/format.h>

#include "worker/dialect/quote.h"
#include "worker/dialect/render.h"
#include "worker/dialect/types.h"

namespace foxtail::worker {

ColumnDefinition TakeColumn(Cursor& cursor) {
  ColumnDefinition column;
  if (cursor.AtAny({"CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY"}) ||
      (cursor.AtAny({"UNIQUE", "CHECK"}) && cursor.Next().At('('))) {
    column.sql = Render(cursor.TakeItem());
    return column;
  }

  column.name = cursor.TakeName();
  std::string definition = TakeHiveType(cursor).value_or("");
  while (true) {
    definition = JoinSql({definition, Render(cursor.TakeItem({"COMMENT"}))});
    if (column.comment || !cursor.Accept("COMMENT")) break;
    column.comment = cursor.TakeString();
  }
  column.has_type = !definition.empty();
  column.sql = JoinSql({QuoteName(column.name), definition});
  return column;
}

std::vector<ColumnDefinition> ParseColumns(std::string_view list) {
  Cursor cursor(list);
  std::vector<ColumnDefinition> columns;
  do {
    columns.push_back(TakeColumn(cursor));
  } while (cursor.Accept(',') && !cursor.AtEnd());
  cursor.ExpectEnd();
  return columns;
}

std::string ColumnList(const std::vector<ColumnDefinition>& columns) {
  std::string list;
  for (const ColumnDefinition& column : columns) list += (list.empty() ? "(" : ", ") + column.sql;
  return list.empty() ? list : list + ')';
}

std::string CommentOnColumn(const TableRef& table, std::string_view column,
                            std::string_view comment) {
  return fmt::format("COMMENT ON COLUMN {}.{} IS {}", table.sql, QuoteName(column),
                     QuoteString(comment));
}

}  // namespace foxtail::worker
