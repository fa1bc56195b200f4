#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace foxtail::engines::spark {

// What the adapter needs to know of a statement before Spark has seen it.
struct StatementText {
  explicit StatementText(std::string_view sql);

  bool may_write = true;
  bool safe_to_analyze = false;  // It starts as a query, SHOW or DESCRIBE does, or is an EXPLAIN.
  bool returns_no_rows = false;  // It starts as only such commands do.
  bool lists_tables = false;     // SHOW TABLES or SHOW VIEWS.
  std::optional<std::string> described;  // What follows DESCRIBE.
  bool describes_bare_query = false;     // As DESCRIBE SELECT does, and DESCRIBE QUERY does not.
};

}  // namespace foxtail::engines::spark
