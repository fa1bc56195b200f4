#include "worker/dialect/quote.h"

#include "worker/dialect/errors.h"

namespace foxtail::worker {

std::string QuoteString(std::string_view value) {
  RequireUtf8(value, "A string");
  std::string literal = "'";
  for (const char c : value) {
    if (c == '\0') {
      literal += "', chr(0), '";  // DuckDB would take a NUL for the end of the statement.
    } else {
      literal.append(c == '\'' ? 2 : 1, c);
    }
  }
  literal += '\'';
  return value.find('\0') == std::string_view::npos ? literal : "concat(" + literal + ")";
}

std::string QuoteName(std::string_view value) {
  RequireUtf8(value, "A name");
  std::string name = "\"";
  for (const char c : value) {
    if (c == '\0') throw SyntaxError("A name cannot contain a NUL character.");
    name.append(c == '"' ? 2 : 1, c);
  }
  return name + '"';
}

}  // namespace foxtail::worker
