#include "worker/dialect/render.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.h"
#include "worker/dialect/cursor.h"
#include "worker/dialect/errors.h"
#include "worker/dialect/quote.h"
#include "worker/dialect/types.h"

namespace foxtail::worker {
namespace {

// A LIKE pattern for ESCAPE '\'. As in Hive, a backslash that escapes nothing stands for itself.
std::string EscapeStrayBackslashes(std::string_view pattern) {
  std::string result;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    result += pattern[at];
    if (pattern[at] != '\\') continue;
    const bool escapes = pattern.find_first_of("%_\\", at + 1) == at + 1;
    result += escapes ? pattern[++at] : '\\';
  }
  return result;
}

std::string BinaryLiteral(std::string digits) {
  if (digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
    throw SyntaxError("X'...' may hold only hexadecimal digits.");
  }
  if (digits.size() % 2 != 0) digits.insert(0, "0");
  return fmt::format("from_hex('{}')", digits);
}

struct IntegerSuffix {
  std::string_view letter;
  std::string_view type;
  std::string_view least;  // Without its sign.
};

constexpr IntegerSuffix kIntegerSuffixes[] = {
    {"Y", "TINYINT", "128"}, {"S", "SMALLINT", "32768"}, {"L", "BIGINT", "9223372036854775808"}};

// What a number with one of Hive's suffixes is in DuckDB, or nothing if `suffix` is none that fits.
// `before` is the character in front of the number.
std::optional<std::string> TypedNumber(char before, const std::string& number,
                                       const Token& suffix) {
  const bool has_exponent = number.find_first_of("eE") != std::string::npos;
  const bool has_point = before == '.' || number.find('.') != std::string::npos;
  if (suffix.IsWord("D") || suffix.IsWord("F")) {
    return number + (has_exponent ? "" : "e0") + (suffix.IsWord("F") ? "::FLOAT" : "");
  }
  if (has_exponent) return std::nullopt;
  if (suffix.IsWord("BD")) return has_point ? number : number + '.';
  for (const auto& [letter, type, least] : kIntegerSuffixes) {
    if (has_point || !suffix.IsWord(letter)) continue;
    // The cast would come before the minus, and overflow.
    return before == '-' && number == least ? number : fmt::format("{}::{}", number, type);
  }
  return std::nullopt;
}

class Renderer {
 public:
  explicit Renderer(std::string_view sql) : cursor_(sql) { out_.reserve(sql.size()); }

  std::string Run() && {
    while (!cursor_.AtEnd()) {
      WriteGap();
      const Token token = cursor_.token();
      const bool type_is_due = std::exchange(type_is_due_, false);
      if (token.kind == TokenKind::kString) {
        WriteString();
      } else if (token.kind == TokenKind::kQuotedName) {
        WriteApart(QuoteName(cursor_.Take().Value()));
      } else if (token.kind == TokenKind::kWord) {
        WriteWord(type_is_due);
      } else if (token.kind == TokenKind::kNumber) {
        WriteNumber();
      } else {
        WriteSymbol();
      }
      previous_ = token;
    }
    return std::move(out_);
  }

 private:
  void WriteGap() {
    const std::string_view gap = cursor_.gap();
    if (gap.find_first_not_of(" \t\n") == std::string_view::npos) {
      out_ += gap;
    } else if (const auto lines = std::ranges::count(gap, '\n'); lines > 0) {
      out_.append(static_cast<std::size_t>(lines), '\n');
    } else {
      out_ += ' ';
    }
  }

  // Keeps `text` from fusing with what precedes it into E'...', U&"...", "a""b" and the like.
  void WriteApart(std::string_view text) {
    constexpr std::string_view kSafeBefore = " \t\n([{,.:=<>+-*/|";
    if (!out_.empty() && kSafeBefore.find(out_.back()) == std::string_view::npos) out_ += ' ';
    out_ += text;
  }

  void WriteString() {
    const std::string value = cursor_.TakeString();
    const bool is_pattern = (previous_.IsWord("LIKE") || previous_.IsWord("ILIKE")) &&
                            !cursor_.AtAny({"ESCAPE", "COLLATE"}) && !cursor_.At('|') &&
                            !cursor_.At(':') && !cursor_.At('[');
    if (is_pattern && value.find('\\') != std::string::npos) {
      WriteApart(QuoteString(EscapeStrayBackslashes(value)) + " ESCAPE '\\'");
    } else {
      WriteApart(QuoteString(value));
    }
  }

  void WriteWord(bool type_is_due) {
    const Cursor next = cursor_.Next();
    const bool is_typed_literal =
        next.AtString() && cursor_.AtAny({"TIMESTAMP_NTZ", "TIMESTAMP_LTZ"});
    if (type_is_due || is_typed_literal) {
      if (const auto type = TakeHiveType(cursor_)) return WriteApart(*type);
    }

    const Token word = std::exchange(cursor_, next).token();
    const bool is_prefix = cursor_.AtString() && cursor_.gap().empty();
    if (is_prefix && word.IsWord("X")) {
      WriteApart(BinaryLiteral(cursor_.TakeString()));
    } else if (is_prefix && word.IsWord("N")) {
      WriteString();
    } else if (word.text.find('$') != std::string_view::npos || IsDefaultDatabase(word)) {
      // DuckDB's first pass over a statement would take a$b$ for a dollar quote.
      WriteApart(QuoteName(word.IsWord("DEFAULT") ? ToLower(word.text) : word.text));
    } else {
      out_ += word.text;
      type_is_due_ = word.IsWord("AS") && !in_cast_.empty() && in_cast_.back();
    }
  }

  // `word` has just been taken.
  [[nodiscard]] bool IsDefaultDatabase(const Token& word) const {
    return word.IsWord("DEFAULT") && cursor_.At('.') && cursor_.Next().AtName();
  }

  // DuckDB would take letters that touch a number for its alias.
  void WriteNumber() {
    const Cursor start = cursor_;
    const char before = out_.empty() ? ' ' : out_.back();
    std::string number(cursor_.Take().text);
    if (cursor_.gap().empty() && cursor_.At('.') && before != '$' && before != '#') {
      const Cursor next = cursor_.Next();
      if (next.gap().empty() && next.AtAny({"D", "F", "BD"})) number += cursor_.Take().text;
    }
    if (!cursor_.gap().empty() || cursor_.token().kind != TokenKind::kWord ||
        previous_.IsWord("INTERVAL")) {
      out_ += number;
    } else if (const auto typed = TypedNumber(before, number, cursor_.token())) {
      cursor_.Take();
      out_ += *typed;
    } else if (number.find_first_of(".+-") == std::string::npos) {
      cursor_ = start;  // As in Hive, a name may start with digits.
      WriteApart(QuoteName(cursor_.TakeName()));
    } else {
      start.Fail("a number");
    }
  }

  void WriteSymbol() {
    const Token token = cursor_.Take();
    if (token.IsSymbol('\0')) throw SyntaxError("A NUL character stands outside a string.");
    if (token.IsSymbol('(')) {
      in_cast_.push_back(previous_.IsWord("CAST") || previous_.IsWord("TRY_CAST"));
    } else if (token.IsSymbol(')') && !in_cast_.empty()) {
      in_cast_.pop_back();
    }
    type_is_due_ = token.IsSymbol(':') && out_.ends_with(':');
    out_ += token.text;
  }

  Cursor cursor_;
  std::string out_;
  Token previous_{TokenKind::kSpace, {}};
  std::vector<bool> in_cast_;  // For each open parenthesis, whether it is a CAST's.
  bool type_is_due_ = false;
};

}  // namespace

std::string Render(std::string_view sql) { return Renderer(sql).Run(); }

std::string JoinSql(std::initializer_list<std::string_view> parts) {
  std::string sql;
  for (const std::string_view part : parts) {
    if (!sql.empty() && !part.empty()) sql += ' ';
    sql += part;
  }
  return sql;
}

}  // namespace foxtail::worker
