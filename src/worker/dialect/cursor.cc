#include "worker/dialect/cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "worker/dialect/errors.h"
#include "worker/dialect/quote.h"

namespace foxtail::worker {
namespace {

// How the token changes the depth of brackets.
int Nesting(const Token& token) {
  if (token.IsSymbol('(') || token.IsSymbol('[') || token.IsSymbol('{')) return 1;
  if (token.IsSymbol(')') || token.IsSymbol(']') || token.IsSymbol('}')) return -1;
  return 0;
}

bool IsBare(const Token& token) {
  return token.kind == TokenKind::kWord || token.kind == TokenKind::kNumber;
}

}  // namespace

Cursor::Cursor(std::string_view sql) : text_(sql), lexer_(sql) { Take(); }

std::string_view Cursor::Since(const Cursor& mark) const {
  const std::size_t begin = mark.offset();
  return text_.substr(begin, std::max(begin, taken_end_) - begin);
}

Cursor Cursor::Next() const {
  Cursor next = *this;
  next.Take();
  return next;
}

bool Cursor::At(std::string_view phrase) const { return Cursor(*this).Accept(phrase); }

bool Cursor::AtAny(std::initializer_list<std::string_view> phrases) const {
  return Cursor(*this).AcceptAny(phrases);
}

bool Cursor::AtName() const {
  // Hive lets a bare name start with digits.
  if (token_.kind == TokenKind::kNumber) {
    const Cursor next = Next();
    return next.gap().empty() && next.token_.kind == TokenKind::kWord;
  }
  return token_.kind == TokenKind::kWord || token_.kind == TokenKind::kQuotedName;
}

bool Cursor::Accept(std::string_view phrase) {
  Cursor ahead = *this;
  while (!phrase.empty()) {
    const std::string_view word = phrase.substr(0, phrase.find(' '));
    if (!ahead.token_.IsWord(word)) return false;
    ahead.Take();
    phrase.remove_prefix(std::min(phrase.size(), word.size() + 1));
  }
  *this = ahead;
  return true;
}

bool Cursor::Accept(char symbol) {
  if (!At(symbol)) return false;
  Take();
  return true;
}

bool Cursor::AcceptAny(std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [this](std::string_view phrase) { return Accept(phrase); });
}

void Cursor::Expect(std::string_view phrase) {
  if (!Accept(phrase)) Fail(phrase);
}

void Cursor::Expect(char symbol) {
  if (!Accept(symbol)) Fail(fmt::format("'{}'", symbol));
}

void Cursor::ExpectEnd() const {
  if (!AtEnd()) Fail("nothing more");
}

Token Cursor::Take() {
  taken_end_ = offset() + token_.text.size();
  const Token end{TokenKind::kSpace, {}};
  return std::exchange(token_, lexer_.NextSignificant().value_or(end));
}

std::string_view Cursor::TakeRest() {
  const std::string_view text = rest();
  *this = Cursor("");
  return text;
}

std::string Cursor::TakeName() {
  if (!AtName() || (token_.kind == TokenKind::kQuotedName && token_.text.size() == 2)) {
    Fail("a name");
  }
  if (token_.kind == TokenKind::kQuotedName) return Take().Value();
  std::string name(Take().text);
  while (gap().empty() && IsBare(token_)) name += Take().text;
  return name;
}

TableRef Cursor::TakeTable() {
  const Cursor start = *this;
  TableRef table;
  do {
    table.name.database = std::exchange(table.name.name, TakeName());
    table.sql += (table.sql.empty() ? "" : ".") + QuoteName(table.name.name);
  } while (Accept('.'));
  table.name.as_written = Since(start);
  return table;
}

std::string Cursor::TakeString() {
  if (!AtString()) Fail("a string");
  std::string value;
  while (AtString()) value += Take().Value();
  return value;
}

std::string_view Cursor::TakeGroup() {
  Expect('(');
  const Cursor start = *this;
  do {
    TakeItem();
  } while (Accept(','));
  const std::string_view inside = Since(start);
  Expect(')');
  return inside;
}

std::string_view Cursor::TakeItem(std::initializer_list<std::string_view> stop) {
  const Cursor start = *this;
  for (std::ptrdiff_t depth = 0; !AtEnd(); Take()) {
    if (depth == 0 && (At(',') || Nesting(token_) < 0 || AtAny(stop))) break;
    depth += Nesting(token_);
  }
  return Since(start);
}

void Cursor::Fail(std::string_view expected) const {
  if (AtEnd()) throw SyntaxError(fmt::format("Expected {}, but found nothing.", expected));
  throw SyntaxError(fmt::format("Expected {} at or near: {}", expected, Printable(rest(), 60)));
}

}  // namespace foxtail::worker
