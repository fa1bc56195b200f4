#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/dialect/cursor.h"

namespace foxtail::worker {

// One item of a list of columns. The type may be absent, and the item may be a table constraint.
struct ColumnDefinition {
  std::string name;  // Empty for a constraint.
  bool has_type = false;
  std::string sql;  // Without the comment.
  std::optional<std::string> comment;
};

// Takes the text up to the next comma that is outside brackets and types.
[[nodiscard]] ColumnDefinition TakeColumn(Cursor& cursor);
[[nodiscard]] std::vector<ColumnDefinition> ParseColumns(std::string_view list);

// The columns as a list in parentheses, or nothing if there are none.
[[nodiscard]] std::string ColumnList(const std::vector<ColumnDefinition>& columns);

[[nodiscard]] std::string CommentOnColumn(const TableRef& table, std::string_view column,
                                          std::string_view comment);

}  // namespace foxtail::worker
