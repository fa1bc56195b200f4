#include "worker/dialect/placeholders.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/error.h"
#include "base/sql_lexer.h"
#include "worker/dialect/errors.h"

namespace foxtail::worker {
namespace {

bool TakesParameters(std::string_view statement) {
  SqlLexer lexer(statement);
  std::optional<Token> token = lexer.NextSignificant();
  while (token && token->IsSymbol(';')) token = lexer.NextSignificant();
  if (!token || token->IsWord("PREPARE")) return false;
  if (!token->IsWord("DESCRIBE") && !token->IsWord("DESC")) return true;
  // Some clients do not quote the name of a table, whatever characters it has.
  token = lexer.NextSignificant();
  return token && (token->IsWord("QUERY") || token->IsWord("SELECT") || token->IsWord("WITH"));
}

// Whether `c` can touch $1 without becoming a part of it, or making it a part of a word.
bool StandsApart(char c) {
  return std::string_view(" \t\n(),=<>").find(c) != std::string_view::npos;
}

// The number that `text` starts with, or 0. One that is too large for its type is the largest.
std::size_t LeadingNumber(std::string_view text) {
  std::size_t number = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
  return read.ec == std::errc::result_out_of_range ? SIZE_MAX : number;
}

}  // namespace

NumberedSql NumberPlaceholders(std::string_view statement) {
  if (statement.find_first_of("?$") == std::string_view::npos || !TakesParameters(statement)) {
    return {std::string(statement)};
  }
  std::string sql;
  std::size_t marks = 0;
  std::size_t highest = 0;
  SqlLexer lexer(statement);
  while (const std::optional<Token> token = lexer.Next()) {
    if (token->IsSymbol('?')) {
      if (!sql.empty() && !StandsApart(sql.back())) sql += ' ';
      sql += fmt::format("${}", ++marks);
      if (!lexer.rest().empty() && !StandsApart(lexer.rest().front())) sql += ' ';
    } else {
      if (token->IsSymbol('$')) highest = std::max(highest, LeadingNumber(lexer.rest()));
      sql += token->text;
    }
    if (std::max(marks, highest) > kMaxParameters) {
      throw Error(ErrorKind::kLimitExceeded,
                  fmt::format("A statement may have {} parameters at most", kMaxParameters));
    }
  }
  if (marks > 0 && highest > 0) throw SyntaxError("Write parameters as ? or as $1, but not both.");
  return {std::move(sql), std::max(marks, highest)};
}

}  // namespace foxtail::worker
