#include "worker/dialect/table_clauses.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "worker/dialect/errors.h"
#include "worker/dialect/quote.h"
#include "worker/dialect/render.h"

namespace foxtail::worker {
namespace {

// Iceberg's plural spellings, which Spark accepts, and DuckLake's.
constexpr std::pair<std::string_view, std::string_view> kTransforms[] = {
    {"YEARS", "year"}, {"MONTHS", "month"}, {"DAYS", "day"}, {"HOURS", "hour"}};

// Spark's days(ts) is a date, but DuckLake's day(ts) is a day of the month, so it takes the larger
// units too.
void TakeTransform(Cursor& cursor, std::vector<std::string>& keys) {
  const Token name = cursor.token();
  if (std::ranges::none_of(kTransforms,
                           [&](const auto& unit) { return name.IsWord(unit.first); })) {
    keys.push_back(Render(cursor.TakeItem()));
    return;
  }
  cursor.Take();
  const std::string column = Render(cursor.TakeGroup());
  for (const auto& [plural, singular] : kTransforms) {
    std::string key = fmt::format("{}({})", singular, column);
    if (std::ranges::find(keys, key) == keys.end()) keys.push_back(std::move(key));
    if (name.IsWord(plural)) break;
  }
}

void TakePartitioning(Cursor& outer, TableClauses& clauses) {
  Cursor cursor(outer.TakeGroup());
  do {
    if (cursor.Next().At('(')) {
      TakeTransform(cursor, clauses.partition_keys);
      continue;
    }
    ColumnDefinition column = TakeColumn(cursor);
    clauses.partition_keys.push_back(QuoteName(column.name));
    if (column.has_type) clauses.partition_columns.push_back(std::move(column));
  } while (cursor.Accept(','));
  cursor.ExpectEnd();
}

void TakeFormat(Cursor& cursor, TableClauses& clauses) {
  const std::string format = ToLower(cursor.TakeTable().name.name);
  if (format == "jdbc") {
    throw UnsupportedSql("USING jdbc is not supported: SQL cannot reach other systems.");
  }
  if (format != "parquet") {
    clauses.warnings.push_back(fmt::format(
        "The format {} is ignored: the warehouse keeps tables as Parquet.", Printable(format)));
  }
}

void TakeRowFormat(Cursor& cursor, TableClauses& clauses) {
  if (cursor.Accept("SERDE")) {
    cursor.TakeString();
    if (cursor.Accept("WITH SERDEPROPERTIES")) TakeProperties(cursor, "SERDEPROPERTIES", clauses);
  } else {
    cursor.Expect("DELIMITED");
    while (cursor.AcceptAny({"FIELDS TERMINATED BY", "ESCAPED BY", "COLLECTION ITEMS TERMINATED BY",
                             "MAP KEYS TERMINATED BY", "LINES TERMINATED BY", "NULL DEFINED AS"})) {
      cursor.TakeString();
    }
  }
  clauses.warnings.emplace_back("ROW FORMAT is ignored: the warehouse keeps tables as Parquet.");
}

void TakeBuckets(Cursor& cursor, TableClauses& clauses) {
  cursor.TakeGroup();
  if (cursor.Accept("SORTED BY")) cursor.TakeGroup();
  cursor.Expect("INTO");
  if (cursor.token().kind != TokenKind::kNumber) cursor.Fail("the number of buckets");
  cursor.Take();
  cursor.Expect("BUCKETS");
  clauses.warnings.emplace_back("CLUSTERED BY is ignored: the table has no buckets.");
}

// Returns false if the cursor is at no clause.
bool TakeClause(Cursor& cursor, TableClauses& clauses) {
  if (cursor.Accept("COMMENT")) {
    clauses.comment = cursor.TakeString();
  } else if (cursor.Accept("PARTITIONED BY")) {
    TakePartitioning(cursor, clauses);
  } else if (cursor.Accept("STORED AS INPUTFORMAT")) {
    cursor.TakeString();
    cursor.Expect("OUTPUTFORMAT");
    cursor.TakeString();
    clauses.warnings.emplace_back("INPUTFORMAT is ignored: the warehouse keeps tables as Parquet.");
  } else if (cursor.AcceptAny({"STORED AS", "USING"})) {
    TakeFormat(cursor, clauses);
  } else if (cursor.Accept("ROW FORMAT")) {
    TakeRowFormat(cursor, clauses);
  } else if (cursor.Accept("CLUSTERED BY")) {
    TakeBuckets(cursor, clauses);
  } else if (cursor.Accept("CLUSTER BY")) {
    cursor.TakeGroup();
    clauses.warnings.emplace_back("CLUSTER BY is ignored: rows are stored as they are inserted.");
  } else if (cursor.Accept("TBLPROPERTIES")) {
    TakeProperties(cursor, "TBLPROPERTIES", clauses);
  } else if (cursor.Accept("OPTIONS")) {
    TakeProperties(cursor, "OPTIONS", clauses);
  } else if (cursor.At("LOCATION")) {
    throw PathRefused("LOCATION");
  } else if (cursor.At("STORED BY")) {
    throw UnsupportedSql("STORED BY is not supported: tables live in the warehouse.");
  } else {
    return false;
  }
  return true;
}

}  // namespace

TableClauses TakeTableClauses(Cursor& cursor) {
  TableClauses clauses;
  while (TakeClause(cursor, clauses)) {
  }
  return clauses;
}

void TakeProperties(Cursor& cursor, std::string_view clause, TableClauses& clauses) {
  std::vector<std::string> ignored;
  for (Cursor list(cursor.TakeGroup()); !list.AtEnd();) {
    // Not TakeString: the value may follow with no equals sign.
    const std::string key =
        list.AtString() ? list.Take().Value() : list.TakeTable().name.as_written;
    list.Accept('=');
    if (EqualsIgnoreCase(key, "path") || EqualsIgnoreCase(key, "paths") ||
        EqualsIgnoreCase(key, "location")) {
      throw PathRefused(fmt::format("'{}' in {}", key, clause));
    }
    if (clause == "TBLPROPERTIES" && EqualsIgnoreCase(key, "comment")) {
      clauses.comment = list.TakeString();
    } else {
      ignored.push_back(key);
      list.TakeItem();
    }
    if (!list.AtEnd()) list.Expect(',');
  }
  if (!ignored.empty()) {
    clauses.warnings.push_back(fmt::format("{} are ignored: {}.", clause,
                                           Printable(fmt::to_string(fmt::join(ignored, ", ")))));
  }
}

}  // namespace foxtail::worker
