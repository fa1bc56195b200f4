#include "gateway/big_queries/mobility.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "base/sql_lexer.h"
#include "base/text.h"

namespace foxtail::gateway::big_queries {
namespace {

constexpr std::string_view kReads[] = {"SELECT", "FROM",  "WITH",    "VALUES",
                                       "TABLE",  "PIVOT", "UNPIVOT", "SUMMARIZE"};
constexpr std::string_view kWrites[] = {"INSERT", "UPDATE",  "DELETE",  "MERGE",
                                        "COPY",   "ANALYZE", "OPTIMIZE"};
// These take a table's name, or a whole query, from a value.
constexpr std::string_view kIndirections[] = {"IDENTIFIER", "QUERY", "QUERY_TABLE"};

bool IsAmong(const std::optional<Token>& token, std::span<const std::string_view> words) {
  return token && std::ranges::any_of(words, [&](auto word) { return token->IsWord(word); });
}

bool CreatesLastingTable(SqlLexer& after_create) {
  constexpr std::string_view kModifiers[] = {"OR", "REPLACE", "EXTERNAL"};
  auto token = after_create.NextSignificant();
  while (IsAmong(token, kModifiers)) token = after_create.NextSignificant();
  if (!token || !token->IsWord("TABLE")) return false;
  // DuckDB's `temp.t` is temporary too.
  while ((token = after_create.NextSignificant()) && !token->IsSymbol('(') &&
         !token->IsWord("AS")) {
    if (EqualsIgnoreCase(token->Value(), "temp")) return false;
  }
  return true;
}

}  // namespace

Mobility MobilityOf(std::string_view sql) {
  SqlLexer lexer(sql);
  auto first = lexer.NextSignificant();
  while (first && first->IsSymbol('(')) first = lexer.NextSignificant();
  if (!first) return Mobility::kFixed;
  if (IsAmong(first, kWrites)) return Mobility::kWrite;
  if (first->IsWord("CREATE") || first->IsWord("REPLACE")) {
    return CreatesLastingTable(lexer) ? Mobility::kWrite : Mobility::kFixed;
  }
  if (!IsAmong(first, kReads)) return Mobility::kFixed;
  const bool may_write = first->IsWord("WITH") || first->IsWord("FROM");
  Mobility mobility = Mobility::kRead;
  while (const auto token = lexer.NextSignificant()) {
    // The one function that changes its session.
    if (token->IsWord("SETSEED")) return Mobility::kFixed;
    if (may_write && IsAmong(token, kWrites)) mobility = Mobility::kWrite;
  }
  return mobility;
}

std::string DependencyOf(const engines::Statement& statement, const engines::SessionState& state) {
  if (!state.tie.empty() || state.temporary_names.empty()) return state.tie;
  const std::set<std::string> names(state.temporary_names.begin(), state.temporary_names.end());
  SqlLexer lexer(statement.sql);
  std::optional<Token> previous;
  while (const auto token = lexer.NextSignificant()) {
    if (token->IsSymbol('(') && IsAmong(previous, kIndirections)) {
      return fmt::format("what {}() names, which may be temporary", previous->text);
    }
    if (const std::string name = ToLower(token->Value());
        token->kind != TokenKind::kSymbol && names.contains(name)) {
      return fmt::format("{}, which stands for something in its session", Printable(name));
    }
    previous = token;
  }
  return "";
}

}  // namespace foxtail::gateway::big_queries
