#include "engines/spark/statement_text.h"

#include <algorithm>

#include "base/sql_lexer.h"
#include "base/text.h"

namespace foxtail::engines::spark {
namespace {

bool IsOneOf(const std::optional<Token>& token, std::initializer_list<std::string_view> words) {
  return token &&
         std::ranges::any_of(words, [&](std::string_view word) { return token->IsWord(word); });
}

bool StartsQuery(const std::optional<Token>& token) {
  return IsOneOf(token, {"SELECT", "WITH", "FROM", "VALUES"}) || (token && token->IsSymbol('('));
}

}  // namespace

StatementText::StatementText(std::string_view sql) {
  SqlLexer lexer(sql);
  const auto first = lexer.NextSignificant();
  const std::string_view after_first = lexer.rest();
  auto next = lexer.NextSignificant();
  lists_tables = IsOneOf(first, {"SHOW"}) && IsOneOf(next, {"TABLES", "VIEWS"});
  if (IsOneOf(first, {"DESC", "DESCRIBE"})) {
    described = Trim(after_first);
    describes_bare_query = StartsQuery(next);
  }
  safe_to_analyze =
      StartsQuery(first) || IsOneOf(first, {"TABLE", "SHOW", "DESC", "DESCRIBE", "EXPLAIN"});
  returns_no_rows =
      IsOneOf(first, {"ADD",     "ALTER",  "ANALYZE", "CACHE",    "CLEAR",   "COMMENT", "CREATE",
                      "DECLARE", "DELETE", "DROP",    "INSERT",   "LOAD",    "MERGE",   "MSCK",
                      "REFRESH", "REPAIR", "REPLACE", "TRUNCATE", "UNCACHE", "UPDATE",  "USE"});
  if (IsOneOf(first, {"WITH", "FROM"})) {
    while (next && !IsOneOf(next, {"INSERT", "MERGE", "UPDATE", "DELETE"}))
      next = lexer.NextSignificant();
    may_write = next.has_value();
  } else {
    may_write = !safe_to_analyze;
  }
}

}  // namespace foxtail::engines::spark
