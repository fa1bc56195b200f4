#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "worker/dialect/errors.h"
#include "worker/dialect/quote.h"
#include "worker/dialect/render.h"
#include "worker/dialect/statements.h"

namespace foxtail::worker {
namespace {

// One column of PARTITION (...).
struct PartitionValue {
  std::string column;
  std::optional<std::string> value;  // For DuckDB. Absent if the query supplies it.
};

using PartitionSpec = std::vector<PartitionValue>;

// A number becomes a string, which DuckDB converts to the column's type, whatever that is.
std::string PartitionLiteral(std::string_view text) {
  Cursor cursor(text);
  if (cursor.AtEnd()) cursor.Fail("a partition's value");
  const std::string sign = cursor.Accept('-') ? "-" : "";
  const Token number = cursor.Take();
  if (number.kind != TokenKind::kNumber || !cursor.AtEnd()) return "(" + Render(text) + ")";
  return QuoteString(sign + number.Value());
}

PartitionSpec TakePartitionSpec(Cursor& outer) {
  outer.Expect("PARTITION");
  Cursor cursor(outer.TakeGroup());
  PartitionSpec spec;
  do {
    spec.push_back({cursor.TakeName(), std::nullopt});
    if (cursor.Accept('=')) spec.back().value = PartitionLiteral(cursor.TakeItem());
  } while (cursor.Accept(','));
  cursor.ExpectEnd();
  return spec;
}

// Adds the step that deletes the partitions that `spec` names. Its dynamic values are those in the
// staging table.
void DeletePartitions(const TableRef& table, const PartitionSpec& spec, RunSql& run) {
  run.partitioned_table = table.name;
  std::vector<std::string> conditions;
  std::vector<std::string> matches;
  for (const auto& [column, value] : spec) {
    run.partition_columns.push_back(column);
    if (value) {
      conditions.push_back(fmt::format("{} IS NOT DISTINCT FROM {}", QuoteName(column), *value));
    } else {
      matches.push_back(fmt::format("staged.{0} IS NOT DISTINCT FROM kept.{0}", QuoteName(column)));
    }
  }
  if (!matches.empty()) {
    conditions.push_back(fmt::format("EXISTS (SELECT 1 FROM {} AS staged WHERE {})", kStagingTable,
                                     fmt::join(matches, " AND ")));
  }
  run.steps.push_back(
      JoinSql({"DELETE FROM", table.sql, matches.empty() ? "" : "AS kept",
               conditions.empty() ? "" : "WHERE", fmt::to_string(fmt::join(conditions, " AND "))}));
}

struct Insertion {
  std::string with;  // A WITH clause in front of INSERT.
  TableRef table;
  PartitionSpec partition;
  std::vector<std::string> columns;  // Those that the query fills; empty for all.
  bool by_name = false;
  std::string query;

  [[nodiscard]] std::string ColumnNames() const {
    std::string names;
    for (const std::string& column : columns) {
      names += (names.empty() ? "" : ", ") + QuoteName(column);
    }
    return names;
  }

  [[nodiscard]] std::string InsertInto(std::string_view target) const {
    return JoinSql({"INSERT INTO", target, columns.empty() ? "" : "(" + ColumnNames() + ")",
                    by_name ? "BY NAME" : ""});
  }
};

std::vector<std::string> TakeColumnNames(Cursor& outer) {
  if (!outer.At('(')) return {};
  const Cursor first = outer.Next();
  if (first.At('(') || first.AtAny({"SELECT", "WITH", "VALUES", "FROM", "TABLE"})) return {};
  Cursor cursor(outer.TakeGroup());
  std::vector<std::string> names;
  do {
    names.push_back(cursor.TakeName());
  } while (cursor.Accept(','));
  cursor.ExpectEnd();
  return names;
}

// Makes the query supply the partition's fixed values too, as its last columns.
void AddPartitionValues(Insertion& insertion, const TableLookup& find_table) {
  if (insertion.by_name) throw UnsupportedSql("BY NAME cannot be combined with PARTITION (...).");
  const std::optional<TableFacts> facts = find_table(insertion.table.name);
  if (!facts) throw NoSuchTable(insertion.table.name.as_written);
  if (insertion.columns.empty()) insertion.columns = facts->columns;

  std::string values;
  for (const PartitionValue& part : insertion.partition) {
    const auto is_part = [&](const std::string& name) {
      return EqualsIgnoreCase(name, part.column);
    };
    if (std::ranges::none_of(facts->columns, is_part)) {
      throw Error::Sql(
          "42703", fmt::format("[UNRESOLVED_COLUMN] {} has no column {}.",
                               Printable(insertion.table.name.as_written), Printable(part.column)));
    }
    if (part.value) {
      std::erase_if(insertion.columns, is_part);
      insertion.columns.push_back(part.column);
      values += ", " + *part.value;
    } else if (std::ranges::none_of(insertion.columns, is_part)) {
      insertion.columns.push_back(part.column);
    }
  }
  if (!values.empty()) {
    insertion.query = fmt::format("SELECT *{} FROM ({})", values, insertion.query);
  }
}

// The query may read the table, so it runs to its end before any row is deleted. Its rows take the
// table's types on the way, so that partitions are matched by the values that will be stored.
RunSql Overwrite(const Insertion& insertion) {
  const std::string create = JoinSql({"CREATE TEMPORARY TABLE", kStagingTable, "AS"});
  RunSql run;
  if (insertion.by_name) {
    run.steps = {JoinSql({create, insertion.with, "SELECT * FROM (" + insertion.query + ")"})};
  } else {
    run.steps = {
        JoinSql({create, "SELECT", insertion.columns.empty() ? "*" : insertion.ColumnNames(),
                 "FROM", insertion.table.sql, "LIMIT 0"}),
        JoinSql({insertion.with, "INSERT INTO", kStagingTable, insertion.query})};
  }
  DeletePartitions(insertion.table, insertion.partition, run);
  run.steps.push_back(
      JoinSql({insertion.InsertInto(insertion.table.sql), "SELECT * FROM", kStagingTable}));
  run.steps.push_back(JoinSql({"DROP TABLE", kStagingTable}));
  return run;
}

// Takes a leading WITH clause if an INSERT follows it, and otherwise the whole statement.
std::string_view TakeWithClause(Cursor& cursor) {
  const Cursor start = cursor;
  if (!cursor.At("WITH")) return {};
  do {
    cursor.TakeItem({"INSERT INTO", "INSERT OVERWRITE"});
  } while (cursor.Accept(','));
  return cursor.Since(start);
}

}  // namespace

std::optional<RunSql> TranslateInsert(Cursor cursor, const TableLookup& find_table) {
  const std::string_view with = TakeWithClause(cursor);
  const bool overwrite = cursor.Accept("INSERT OVERWRITE");
  if (!overwrite && !cursor.Accept("INSERT INTO")) return std::nullopt;
  if (overwrite &&
      (cursor.At("LOCAL DIRECTORY") ||
       (cursor.At("DIRECTORY") && (cursor.Next().AtString() || cursor.Next().At("USING"))))) {
    throw PathRefused("INSERT OVERWRITE DIRECTORY");
  }
  const bool said_table = cursor.Accept("TABLE");

  Insertion insertion;
  insertion.table = cursor.TakeTable();
  const bool partitioned = cursor.At("PARTITION");
  if (!overwrite && !partitioned) {
    if (!said_table) return std::nullopt;
    return RunSql{
        {JoinSql({Render(with), "INSERT INTO", insertion.table.sql, Render(cursor.rest())})}, {}};
  }

  if (partitioned) insertion.partition = TakePartitionSpec(cursor);
  if (cursor.At("IF NOT EXISTS")) {
    throw UnsupportedSql("INSERT OVERWRITE ... IF NOT EXISTS is not supported.");
  }
  insertion.columns = TakeColumnNames(cursor);
  insertion.by_name = cursor.Accept("BY NAME");
  if (cursor.AtEnd()) cursor.Fail("a query");
  insertion.with = Render(with);
  insertion.query = Render(cursor.rest());
  if (partitioned) AddPartitionValues(insertion, find_table);
  if (overwrite) return Overwrite(insertion);
  return RunSql{
      {JoinSql({insertion.with, insertion.InsertInto(insertion.table.sql), insertion.query})}, {}};
}

std::optional<RunSql> TranslateTruncate(Cursor cursor) {
  if (!cursor.Accept("TRUNCATE")) return std::nullopt;
  cursor.Accept("TABLE");
  const TableRef table = cursor.TakeTable();
  if (!cursor.At("PARTITION")) return std::nullopt;
  RunSql run;
  TakePartitionDelete(cursor, table, run);
  cursor.ExpectEnd();
  return run;
}

void TakePartitionDelete(Cursor& cursor, const TableRef& table, RunSql& run) {
  const PartitionSpec spec = TakePartitionSpec(cursor);
  for (const auto& [column, value] : spec) {
    if (!value) {
      throw SyntaxError(fmt::format("PARTITION (...) needs a value for {}.", Printable(column)));
    }
  }
  DeletePartitions(table, spec, run);
}

}  // namespace foxtail::worker
