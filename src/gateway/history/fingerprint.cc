#include "gateway/history/fingerprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <vector>

#include "base/signing.h"
#include "base/sql_lexer.h"
#include "base/text.h"

namespace foxtail::gateway::history {
namespace {

// Writes tokens end to end, and takes back those that turn out to repeat what came before.
class Outline {
 public:
  void AddLiteral() {
    DropSign();
    if (text_.ends_with('?')) return;  // Spark joins strings that follow one another.
    if (text_.ends_with("?,")) return text_.pop_back();
    Add("?");
  }

  void AddSymbol(char symbol) {
    const bool joins = std::string_view("<>=!|:").find(symbol) != std::string_view::npos &&
                       text_.ends_with(last_symbol_) &&
                       std::string_view("<>=!|:-").find(last_symbol_) != std::string_view::npos;
    if (joins || (symbol == '(' && EndsWithName()) || symbol == ',' || symbol == ')' ||
        symbol == '.') {
      text_ += symbol;
    } else {
      Add({&symbol, 1});
    }
    last_symbol_ = symbol;
    if (symbol == '(') open_.push_back(text_.size() - 1);
    if (symbol == ')' && !open_.empty()) DropRepeatedRow();
  }

  void Add(std::string_view word) {
    if (!text_.empty() && !text_.ends_with('(') && !text_.ends_with('.')) text_ += ' ';
    text_ += word;
  }

  [[nodiscard]] std::string Take() && {
    while (text_.ends_with(" ;")) text_.resize(text_.size() - 2);
    return std::move(text_);
  }

 private:
  // Such as a function's. This only makes the text easier to read.
  [[nodiscard]] bool EndsWithName() const {
    constexpr std::string_view kKeywords[] = {
        "all", "and", "as",   "by",     "else", "exists", "from",  "in",     "join", "not",
        "on",  "or",  "over", "select", "then", "union",  "using", "values", "when", "where"};
    const std::string_view last = std::string_view(text_).substr(text_.find_last_of(" (") + 1);
    return !last.empty() && std::isalpha(static_cast<unsigned char>(last.front())) != 0 &&
           !last.ends_with(')') && !last.ends_with(',') && std::ranges::count(kKeywords, last) == 0;
  }

  // After a name, `-` may as well be a subtraction.
  void DropSign() {
    if (text_.ends_with("(-")) return text_.pop_back();
    for (const std::string_view before : {", -", "= -", "< -", "> -", "and -", "between -"}) {
      if (text_.ends_with(before)) return text_.resize(text_.size() - 2);
    }
  }

  void DropRepeatedRow() {
    const std::size_t begin = open_.back();
    open_.pop_back();
    const std::string_view before = std::string_view(text_).substr(0, begin);
    const std::string_view row = std::string_view(text_).substr(begin);
    if (before.ends_with(", ") && before.substr(0, begin - 2).ends_with(row)) {
      text_.resize(begin - 2);
    }
  }

  std::string text_;
  char last_symbol_ = ' ';
  std::vector<std::size_t> open_;  // Where the parentheses that are not closed yet stand.
};

bool IsLiteral(const Token& token, const std::optional<Token>& previous, bool double_quotes) {
  switch (token.kind) {
    case TokenKind::kString:
    case TokenKind::kNumber:
      return true;
    case TokenKind::kQuotedName:
      return double_quotes && token.text.starts_with('"');
    case TokenKind::kWord:
      return (token.IsWord("NULL") || token.IsWord("TRUE") || token.IsWord("FALSE")) &&
             !(previous && (previous->IsWord("IS") || previous->IsWord("NOT")));
    default:
      return token.IsSymbol('?');
  }
}

}  // namespace

std::string WithoutLiterals(std::string_view sql, bool double_quotes_are_strings) {
  Outline outline;
  SqlLexer lexer(sql);
  std::optional<Token> previous;
  while (const auto token = lexer.NextSignificant()) {
    if (IsLiteral(*token, previous, double_quotes_are_strings)) {
      outline.AddLiteral();
    } else if (token->kind == TokenKind::kSymbol) {
      outline.AddSymbol(token->text.front());
    } else {
      outline.Add(ToLower(token->text));
    }
    previous = token;
  }
  return std::move(outline).Take();
}

Fingerprint Fingerprint::Of(std::string_view sql, const engines::EngineKey& engine) {
  constexpr std::size_t kDigits = 32;
  const std::string text =
      WithoutLiterals(sql, engine.type == "SPARK_SQL" || engine.type == "HIVE_SQL");
  const std::string sharers = fmt::format(
      "{}/{}/{}", engine.type, engine.personal() ? "USER" : engine.share_level, engine.owner);
  return {.id = Sign(sharers, text).substr(0, kDigits),
          .engine_type = engine.type,
          .statement = Shortened(text, kMaxStatementBytes)};
}

}  // namespace foxtail::gateway::history
