#include "security/access/expression.h"

#include <optional>

#include "base/error.h"
#include "base/sql_lexer.h"

namespace foxtail::security::access {
namespace {

[[noreturn]] void Fail(const std::string& why) { throw Error(ErrorKind::kInvalidInput, why); }

bool StartsQuery(const Token& token, bool after_bracket) {
  return token.IsWord("SELECT") ||
         (after_bracket && (token.IsWord("FROM") || token.IsWord("TABLE") || token.IsWord("WITH")));
}

void CheckToken(const Token& token) {
  if (!token.closed) Fail("a quote or comment is never closed. YAML cuts a line at ` #`");
  if (token.IsSymbol(';')) Fail("it has a semicolon");
  if (token.text.starts_with('"')) {
    Fail("double quotes make a string in Spark and a name elsewhere. Write 'text' or `name`");
  }
  if (token.IsSymbol('$') || token.text.find("$user") != std::string_view::npos) {
    Fail("it cannot use $. For the user's name, write current_user()");
  }
  for (const std::string_view quote : {"\u2018", "\u201C"}) {
    if (token.kind != TokenKind::kString && token.text.starts_with(quote)) {
      Fail("it has typographic quotes; use straight ones");
    }
  }
}

// Takes "()" if that comes next.
bool TakeEmptyBrackets(SqlLexer& lexer) {
  SqlLexer ahead = lexer;
  for (const char bracket : {'(', ')'}) {
    const std::optional<Token> token = ahead.NextSignificant();
    if (!token || !token->IsSymbol(bracket)) return false;
  }
  lexer = ahead;
  return true;
}

// Spark's parser would replace ${name} within a string too.
std::string Literal(std::string_view text) {
  std::string literal;
  for (const char c : QuoteHiveString(text)) literal += c == '$' ? "\\u0024" : std::string(1, c);
  return literal;
}

}  // namespace

void CheckExpression(std::string_view sql) {
  SqlLexer lexer(sql);
  int depth = 0;
  bool is_empty = true;
  bool after_bracket = false;
  while (const std::optional<Token> token = lexer.Next()) {
    if (token->IsBlank() && token->closed) continue;
    CheckToken(*token);
    if (StartsQuery(*token, after_bracket)) Fail("it cannot have a subquery");
    if (is_empty && token->IsWord("WHERE")) Fail("leave out the word WHERE");
    if (token->IsSymbol(',') && depth == 0) Fail("it must be one expression, not a list");
    if (token->IsSymbol('(')) ++depth;
    if (token->IsSymbol(')') && --depth < 0) break;
    after_bracket = token->IsSymbol('(');
    is_empty = false;
  }
  if (depth != 0) Fail("its brackets do not match");
  if (is_empty) Fail("it is empty");
}

std::string ExpressionFor(std::string_view sql, std::string_view user) {
  std::string result;
  SqlLexer lexer(sql);
  while (const std::optional<Token> token = lexer.Next()) {
    const bool is_keyword = token->IsWord("current_user") || token->IsWord("session_user");
    const bool is_call = (is_keyword || token->IsWord("user")) && TakeEmptyBrackets(lexer);
    if (is_call || (is_keyword && !result.ends_with('.'))) {
      result += Literal(user);
    } else {
      result += token->IsBlank() ? " " : token->text;
    }
  }
  return result;
}

}  // namespace foxtail::security::access
