#include "gateway/history/table.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "security/redaction.h"

namespace foxtail::gateway::history {
namespace {

using metadata::Storable;
using metadata::ToNumber;

constexpr std::string_view kColumns =
    "fingerprint, user_name, engine_type, statement, runs, failures, moved_runs, total_millis, "
    "last_run, last_outcome, last_millis, last_memory, last_bytes, max_millis, max_memory, "
    "max_bytes";

constexpr std::string_view kWithVerdicts =
    "statement_history LEFT JOIN heavy_statements USING (fingerprint)";

std::string Upsert() {
  std::vector<std::string> changes;
  const auto change = [&](std::string_view form, std::initializer_list<const char*> columns) {
    for (const char* column : columns) changes.push_back(fmt::format(fmt::runtime(form), column));
  };
  change("{0} = h.{0} + excluded.{0}", {"runs", "failures", "moved_runs", "total_millis"});
  change("{0} = excluded.{0}",
         {"last_run", "last_outcome", "last_millis", "last_memory", "last_bytes"});
  change("{0} = CASE WHEN h.{0} > excluded.{0} THEN h.{0} ELSE excluded.{0} END",
         {"max_millis", "max_memory", "max_bytes"});
  return fmt::format(
      "INSERT INTO statement_history AS h ({}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, "
      "$11, $12, $13, $14, $15, $16) ON CONFLICT (fingerprint, user_name) DO UPDATE SET {}",
      kColumns, fmt::join(changes, ", "));
}

Record RecordOf(const metadata::Row& row) {
  const auto cost = [&](std::size_t at) {
    return Cost{ToNumber(row[at]), {ToNumber(row[at + 1]), ToNumber(row[at + 2])}};
  };
  return {.fingerprint = row[0],
          .user = row[1],
          .engine_type = row[2],
          .statement = row[3],
          .runs = ToNumber(row[4]),
          .failures = ToNumber(row[5]),
          .moved_runs = ToNumber(row[6]),
          .total_millis = ToNumber(row[7]),
          .last_run = ToNumber(row[8]),
          .last_outcome = row[9],
          .last = cost(10),
          .highest = cost(13),
          .why_heavy = row[16]};
}

std::string Containing(std::string_view text) {
  std::string pattern = "%";
  for (const char c : Storable(ToLower(text))) {
    if (c == '%' || c == '_' || c == '!') pattern += '!';
    pattern += c;
  }
  return pattern + '%';
}

struct Condition {
  explicit Condition(const Filter& filter) {
    if (filter.only_heavy) sql += " AND why IS NOT NULL";
    if (!filter.user.empty()) Add(" AND user_name = ${}", Storable(filter.user));
    if (!filter.text.empty()) Add(" AND statement LIKE ${} ESCAPE '!'", Containing(filter.text));
  }

  void Add(fmt::format_string<std::size_t> form, std::string value) {
    parameters.emplace_back(std::move(value));
    sql += fmt::format(form, parameters.size());
  }

  std::string sql = "1 = 1";
  std::vector<metadata::Value> parameters;
};

const char* ColumnOf(Filter::Order order) {
  switch (order) {
    case Filter::Order::kRuns:
      return "runs";
    case Filter::Order::kTime:
      return "max_millis";
    case Filter::Order::kMemory:
      return "max_memory";
    case Filter::Order::kBytesRead:
      return "max_bytes";
    case Filter::Order::kLastRun:
      break;
  }
  return "last_run";
}

}  // namespace

void Table::Add(const std::vector<Record>& runs, const Verdicts& verdicts) {
  static const std::string upsert = Upsert();
  database_.InTransaction([&] {
    for (const Record& record : runs) {
      const auto& [last, highest] = std::tie(record.last, record.highest);
      database_.Run(
          upsert, {record.fingerprint, Storable(record.user), record.engine_type,
                   Storable(security::Redacted(record.statement)), record.runs, record.failures,
                   record.moved_runs, record.total_millis, record.last_run, record.last_outcome,
                   last.millis, last.usage.peak_memory_bytes, last.usage.bytes_read, highest.millis,
                   highest.usage.peak_memory_bytes, highest.usage.bytes_read});
    }
    for (const auto& [fingerprint, verdict] : verdicts) {
      if (verdict.runs_left == 0) {
        database_.Run("DELETE FROM heavy_statements WHERE fingerprint = $1", {fingerprint});
      } else {
        database_.Run(
            "INSERT INTO heavy_statements VALUES ($1, $2, $3) ON CONFLICT (fingerprint) DO UPDATE "
            "SET why = excluded.why, runs_left = excluded.runs_left",
            {fingerprint, verdict.why, verdict.runs_left});
      }
    }
  });
}

Verdicts Table::Heavy() {
  Verdicts verdicts;
  for (const metadata::Row& row :
       database_.Run("SELECT fingerprint, why, runs_left FROM heavy_statements")) {
    verdicts[row[0]] = {row[1], ToNumber(row[2])};
  }
  return verdicts;
}

std::vector<Record> Table::List(const Filter& filter) {
  const Condition condition(filter);
  const std::string sql = fmt::format(
      "SELECT {}, why FROM {} WHERE {} ORDER BY {} DESC, fingerprint, user_name LIMIT {} OFFSET {}",
      kColumns, kWithVerdicts, condition.sql, ColumnOf(filter.order), filter.size, filter.from);
  std::vector<Record> records;
  std::ranges::transform(database_.Run(sql, condition.parameters), std::back_inserter(records),
                         RecordOf);
  return records;
}

std::int64_t Table::Count(const Filter& filter) {
  const Condition condition(filter);
  return ToNumber(
      database_.Run(fmt::format("SELECT count(*) FROM {} WHERE {}", kWithVerdicts, condition.sql),
                    condition.parameters)[0][0]);
}

bool Table::Forget(const std::string& fingerprint) {
  const std::vector<metadata::Value> which{Storable(fingerprint)};
  bool known = false;
  database_.InTransaction([&] {
    known =
        !database_.Run("DELETE FROM statement_history WHERE fingerprint = $1 RETURNING 1", which)
             .empty();
    database_.Run("DELETE FROM heavy_statements WHERE fingerprint = $1", which);
  });
  return known;
}

void Table::Prune(std::int64_t max_records, std::int64_t oldest_run) {
  database_.Run("DELETE FROM statement_history WHERE last_run < $1", {oldest_run});
  if (const std::int64_t excess = Count({}) - max_records; excess > 0) {
    database_.Run(fmt::format(
        "DELETE FROM statement_history WHERE (fingerprint, user_name) IN (SELECT fingerprint, "
        "user_name FROM {} ORDER BY why IS NOT NULL, last_run LIMIT {})",
        kWithVerdicts, excess));
  }
  database_.Run(
      "DELETE FROM heavy_statements WHERE NOT EXISTS (SELECT 1 FROM statement_history h WHERE "
      "h.fingerprint = heavy_statements.fingerprint)");
}

}  // namespace foxtail::gateway::history
