#include "worker/dialect/types.h"

#include <fmt/format.h>

#include <utility>

#include "worker/dialect/errors.h"
#include "worker/dialect/quote.h"

namespace foxtail::worker {
namespace {

constexpr int kMaxDepth = 100;

// DuckDB knows Hive's other names, STRING, LONG, SHORT and BINARY among them.
constexpr std::pair<std::string_view, std::string_view> kRenamedTypes[] = {
    {"BYTE", "TINYINT"},
    {"TIMESTAMP_NTZ", "TIMESTAMP"},
    {"TIMESTAMP_LTZ", "TIMESTAMPTZ"},
    {"TIMESTAMP WITH LOCAL TIME ZONE", "TIMESTAMPTZ"},
};

std::string TakeElementType(Cursor& cursor, int depth);

// Words and a size, as in DOUBLE PRECISION and DECIMAL(10, 2).
std::string TakePlainType(Cursor& cursor) {
  if (cursor.token().kind != TokenKind::kWord) cursor.Fail("a type");
  std::string type;
  while (cursor.token().kind == TokenKind::kWord && !cursor.AtAny({"COMMENT", "NOT NULL"})) {
    if (cursor.token().text.find('$') != std::string_view::npos) cursor.Fail("a type");
    type += (type.empty() ? "" : " ") + std::string(cursor.Take().text);
  }
  if (cursor.Accept('(')) {
    char separator = '(';
    do {
      if (cursor.token().kind != TokenKind::kNumber) cursor.Fail("a number");
      type += std::exchange(separator, ',') + std::string(cursor.Take().text);
    } while (cursor.Accept(','));
    cursor.Expect(')');
    type += ')';
  }
  return type;
}

std::string TakeStructFields(Cursor& cursor, int depth) {
  std::string fields;
  do {
    fields += (fields.empty() ? "" : ", ") + QuoteName(cursor.TakeName());
    cursor.Accept(':');
    fields += ' ' + TakeElementType(cursor, depth);
    // DuckDB's fields have neither.
    cursor.Accept("NOT NULL");
    if (cursor.Accept("COMMENT")) cursor.TakeString();
  } while (cursor.Accept(','));
  return fields;
}

std::optional<std::string> TakeHiveType(Cursor& cursor, int depth) {
  for (const auto& [hive, duckdb] : kRenamedTypes) {
    if (cursor.Accept(hive)) return std::string(duckdb);
  }
  if (!cursor.AtAny({"ARRAY", "MAP", "STRUCT", "UNIONTYPE"}) || !cursor.Next().At('<')) {
    return std::nullopt;
  }
  if (depth == kMaxDepth) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("A type is nested more than {} levels deep.", kMaxDepth));
  }
  const Token name = cursor.Take();
  cursor.Expect('<');
  std::string type;
  if (name.IsWord("ARRAY")) {
    type = TakeElementType(cursor, depth + 1) + "[]";
  } else if (name.IsWord("MAP")) {
    const std::string key = TakeElementType(cursor, depth + 1);
    cursor.Expect(',');
    type = fmt::format("MAP({}, {})", key, TakeElementType(cursor, depth + 1));
  } else if (name.IsWord("STRUCT")) {
    type = fmt::format("STRUCT({})", TakeStructFields(cursor, depth + 1));
  } else {
    throw UnsupportedSql("UNIONTYPE is not supported. Use a STRUCT, or UNION(a INT, b STRING).");
  }
  cursor.Expect('>');
  return type;
}

std::string TakeElementType(Cursor& cursor, int depth) {
  std::optional<std::string> type = TakeHiveType(cursor, depth);
  return type ? std::move(*type) : TakePlainType(cursor);
}

}  // namespace

std::optional<std::string> TakeHiveType(Cursor& cursor) { return TakeHiveType(cursor, 0); }

}  // namespace foxtail::worker
