#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/sql_lexer.h"
#include "worker/dialect/command.h"

namespace foxtail::worker {

// A table's name, in both of the forms that translation needs.
struct TableRef {
  TableName name;
  std::string sql;
};

// A position among the significant tokens of SQL text, which must outlive it. It holds no list of
// tokens, so memory does not grow with the statement, and a copy serves to look ahead.
//
// A `phrase` is keywords separated by single spaces. Expect and Take throw a syntax error when the
// text holds something else.
class Cursor {
 public:
  explicit Cursor(std::string_view sql);

  [[nodiscard]] bool AtEnd() const { return token_.text.empty(); }
  // At the end, an empty token of kind kSpace.
  [[nodiscard]] const Token& token() const { return token_; }
  // The space and comments before the token.
  [[nodiscard]] std::string_view gap() const {
    return text_.substr(taken_end_, offset() - taken_end_);
  }
  // The text from the token on.
  [[nodiscard]] std::string_view rest() const { return text_.substr(offset()); }
  // The text that was taken after `mark`, a copy of this cursor, was made.
  [[nodiscard]] std::string_view Since(const Cursor& mark) const;
  // A cursor one token further on.
  [[nodiscard]] Cursor Next() const;

  [[nodiscard]] bool At(std::string_view phrase) const;
  [[nodiscard]] bool At(char symbol) const { return token_.IsSymbol(symbol); }
  [[nodiscard]] bool AtAny(std::initializer_list<std::string_view> phrases) const;
  [[nodiscard]] bool AtName() const;
  [[nodiscard]] bool AtString() const { return token_.kind == TokenKind::kString; }

  bool Accept(std::string_view phrase);
  bool Accept(char symbol);
  bool AcceptAny(std::initializer_list<std::string_view> phrases);

  void Expect(std::string_view phrase);
  void Expect(char symbol);
  void ExpectEnd() const;

  Token Take();
  std::string_view TakeRest();
  std::string TakeName();
  TableRef TakeTable();
  // Adjacent literals are one string.
  std::string TakeString();
  // What stands between a parenthesis and its match.
  std::string_view TakeGroup();
  // The text before the next comma or `stop` phrase outside brackets, or before the end.
  std::string_view TakeItem(std::initializer_list<std::string_view> stop = {});

  [[noreturn]] void Fail(std::string_view expected) const;

 private:
  // Where the token starts.
  [[nodiscard]] std::size_t offset() const {
    return text_.size() - lexer_.rest().size() - token_.text.size();
  }

  std::string_view text_;
  SqlLexer lexer_;
  Token token_{TokenKind::kSpace, {}};
  std::size_t taken_end_ = 0;
};

}  // namespace foxtail::worker
