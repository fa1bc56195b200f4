#include "worker/dialect/translate.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/sql_lexer.h"
#include "worker/dialect/cursor.h"
#include "worker/dialect/errors.h"
#include "worker/dialect/render.h"
#include "worker/dialect/statements.h"

namespace foxtail::worker {
namespace {

Error NeverClosed(const Token& token, std::string_view statement) {
  const auto line =
      1 + std::ranges::count(statement.substr(0, token.text.data() - statement.data()), '\n');
  if (token.kind == TokenKind::kString) {
    return SyntaxError(fmt::format(
        "The string that starts on line {} is never closed. A backslash escapes the quote after "
        "it; write \\\\ for a backslash itself.",
        line));
  }
  return SyntaxError(fmt::format("The {} that starts on line {} is never closed.",
                                 token.IsBlank() ? "comment" : "quoted name", line));
}

// The text without the semicolons around it. Leading line breaks stay, for positions in errors.
std::string_view OnlyStatement(std::string_view text) {
  const char* begin = text.data();
  const char* end = nullptr;
  bool ended = false;
  SqlLexer lexer(text);
  while (const std::optional<Token> token = lexer.Next()) {
    if (!token->closed) throw NeverClosed(*token, text);
    if (token->IsBlank()) continue;
    if (!token->IsSymbol(';')) {
      if (ended) throw SyntaxError("There is more than one statement. Send them one at a time.");
      end = lexer.rest().data();
    } else if (end == nullptr) {
      begin = lexer.rest().data();
    } else {
      ended = true;
    }
  }
  if (end == nullptr) throw SyntaxError("The statement is empty.");
  return {begin, end};
}

// `sql` is one statement that DuckDB is to run.
RunSql TranslateForDuckDb(std::string_view sql, const TableLookup& find_table) {
  const Cursor cursor(sql);
  // The engine notices new files and partitions, and keeps statistics, without being asked.
  if (cursor.AtAny({"REFRESH", "ANALYZE TABLE", "ANALYZE TABLES", "MSCK", "REPAIR TABLE"})) {
    return {};
  }
  if (cursor.At("LOAD DATA")) throw PathRefused("LOAD DATA");

  std::optional<RunSql> run = TranslateInsert(cursor, find_table);
  if (!run) run = TranslateCreate(cursor, find_table);
  if (!run) run = TranslateDrop(cursor);
  if (!run) run = TranslateAlter(cursor, find_table);
  if (!run) run = TranslateTruncate(cursor);
  if (!run) run = TranslateUpdate(cursor, find_table);
  if (!run) run = TranslateCache(cursor, find_table);
  return run ? *std::move(run) : RunSql{{Render(sql)}, {}};
}

// The cursor is at EXPLAIN.
RunSql TranslateExplain(Cursor cursor, const TableLookup& find_table) {
  const Cursor start = cursor;
  cursor.Take();
  if (cursor.At('(') && cursor.Next().AtAny({"ANALYZE", "ANALYSE", "FORMAT", "VERBOSE"})) {
    cursor.TakeGroup();
  } else {
    cursor.AcceptAny({"ANALYZE", "ANALYSE"});
  }
  const std::string explain = Render(cursor.Since(start));
  cursor.AcceptAny({"EXTENDED", "FORMATTED", "CODEGEN", "COST"});  // There is one kind of plan.
  if (cursor.AtEnd()) cursor.Fail("a statement");

  RunSql run = TranslateForDuckDb(cursor.rest(), find_table);
  if (run.steps.size() != 1) {
    throw UnsupportedSql(run.steps.empty()
                             ? "This statement does nothing, so it has no plan to explain."
                             : "This statement runs as several steps. EXPLAIN its query instead.");
  }
  run.steps.front() = JoinSql({explain, run.steps.front()});
  return run;
}

// If the statement is a DESCRIBE, all that follows that word and one space.
std::optional<std::string_view> DescribedText(std::string_view statement) {
  SqlLexer lexer(statement);
  std::optional<Token> token = lexer.NextSignificant();
  while (token && token->IsSymbol(';')) token = lexer.NextSignificant();
  if (!token || !(token->IsWord("DESCRIBE") || token->IsWord("DESC"))) return std::nullopt;
  return lexer.rest().substr(lexer.rest().starts_with(' ') ? 1 : 0);
}

}  // namespace

Command Translate(std::string_view statement, const TableLookup& find_table) {
  RequireUtf8(statement, "The statement");
  const TableLookup find = [&find_table](const TableName& table) {
    return find_table ? find_table(table) : std::nullopt;
  };
  if (const std::optional<std::string_view> text = DescribedText(statement)) {
    if (auto describe = DescribeUnquoted(*text, find)) return *std::move(describe);
    try {
      return TranslateDescribe(Cursor(OnlyStatement(statement)), *text);
    } catch (const Error& error) {
      throw MayBeMissingTable(error, *text);
    }
  }
  const std::string_view sql = OnlyStatement(statement);
  const Cursor cursor(sql);
  if (std::optional<Command> command = TranslateInspection(cursor)) return *std::move(command);
  return cursor.At("EXPLAIN") ? TranslateExplain(cursor, find) : TranslateForDuckDb(sql, find);
}

}  // namespace foxtail::worker
