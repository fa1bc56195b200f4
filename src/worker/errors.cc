#include "worker/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <duckdb/common/error_data.hpp>
#include <duckdb/common/exception.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace foxtail::worker {
namespace {

using Type = duckdb::ExceptionType;

constexpr char kCannotConnectState[] = "57P03";
constexpr char kOutOfMemoryState[] = "53200";
constexpr char kSpillLimitState[] = "53400";
constexpr char kStateKey[] = "foxtail_sql_state";
constexpr char kNoteKey[] = "foxtail_note";
constexpr std::string_view kTableNotFound = "TABLE_OR_VIEW_NOT_FOUND";

struct Rule {
  Type type;
  std::string_view start;  // What DuckDB's message starts with,
  std::string_view part;   // and what its first line holds.
  std::string_view error_class;
  std::string_view sql_state;
};

// The first match counts.
constexpr Rule kRules[] = {
    {Type::PARSER, "", "", "PARSE_SYNTAX_ERROR", "42601"},
    {Type::SYNTAX, "", "", "PARSE_SYNTAX_ERROR", "42601"},
    {Type::CATALOG, "Table with name", "does not exist", kTableNotFound, "42P01"},
    {Type::CATALOG, "View with name", "does not exist", kTableNotFound, "42P01"},
    {Type::CATALOG, "Schema with name", "does not exist", "SCHEMA_NOT_FOUND", "42704"},
    {Type::CATALOG, "Catalog with name", "does not exist", "SCHEMA_NOT_FOUND", "42704"},
    {Type::BINDER, "Schema \"", "not found", "SCHEMA_NOT_FOUND", "42704"},
    {Type::BINDER, "Catalog \"", "does not exist", "SCHEMA_NOT_FOUND", "42704"},
    {Type::CATALOG, "Type with name", "does not exist", "UNSUPPORTED_DATATYPE", "0A000"},
    {Type::CATALOG, "", "Function with name", "UNRESOLVED_ROUTINE", "42883"},
    {Type::CATALOG, "Schema with name", "already exists", "SCHEMA_ALREADY_EXISTS", "42P06"},
    {Type::CATALOG, "Column with name", "already exists", "COLUMN_ALREADY_EXISTS", "42711"},
    {Type::CATALOG, "Table with name", "already exists", "TABLE_OR_VIEW_ALREADY_EXISTS", "42P07"},
    {Type::CATALOG, "View with name", "already exists", "TABLE_OR_VIEW_ALREADY_EXISTS", "42P07"},
    {Type::BINDER, "Cannot rename", "already exists", "TABLE_OR_VIEW_ALREADY_EXISTS", "42P07"},
    {Type::CATALOG, "Cannot drop schema", "", "SCHEMA_NOT_EMPTY", "2BP01"},
    {Type::BINDER, "Referenced column", "not found", "UNRESOLVED_COLUMN", "42703"},
    {Type::BINDER, "Referenced table", "not found", "UNRESOLVED_COLUMN", "42703"},
    {Type::BINDER, "", "does not have a column", "UNRESOLVED_COLUMN", "42703"},
    {Type::BINDER, "Ambiguous reference", "", "AMBIGUOUS_REFERENCE", "42704"},
    {Type::BINDER, "No function matches", "", "DATATYPE_MISMATCH", "42K09"},
    {Type::BINDER, "", "must appear in the GROUP BY", "MISSING_AGGREGATION", "42803"},
    {Type::CONVERSION, "Type ", "out of range", "CAST_OVERFLOW", "22003"},
    {Type::CONVERSION, "", "", "CAST_INVALID_INPUT", "22018"},
    {Type::OUT_OF_RANGE, "", "", "ARITHMETIC_OVERFLOW", "22003"},
    {Type::DIVIDE_BY_ZERO, "", "", "DIVIDE_BY_ZERO", "22012"},
    {Type::CONSTRAINT, "", "", "CONSTRAINT_VIOLATION", "23000"},
    {Type::TRANSACTION, "Failed to commit", "", "COMMIT_FAILED", "40000"},
    {Type::TRANSACTION, "", "", "INVALID_TRANSACTION_STATE", "25000"},
    {Type::PERMISSION, "", "", "INSUFFICIENT_PERMISSIONS", "42501"},
    {Type::NOT_IMPLEMENTED, "", "", "UNSUPPORTED_FEATURE", "0A000"},
    {Type::INVALID_INPUT, "", "", "INVALID_INPUT", "22023"},
    {Type::IO, "", "", "IO_ERROR", "58030"},
    {Type::INTERNAL, "", "", "INTERNAL_ERROR", "XX000"},
    {Type::FATAL, "", "", "INTERNAL_ERROR", "XX000"},
};

std::string_view FirstLine(std::string_view text) { return text.substr(0, text.find('\n')); }

bool Holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string Detail(const duckdb::ErrorData& error, const std::string& key) {
  const auto found = error.ExtraInfo().find(key);
  return found == error.ExtraInfo().end() ? "" : found->second;
}

// DuckDB's advice, which follows the first line, is to set options that a session may not set.
Error OutOfMemory(std::string_view message) {
  if (Holds(message, "failed to offload data block")) {
    return SqlError("SPILL_LIMIT_EXCEEDED", kSpillLimitState,
                    fmt::format("The statement needs more temporary disk space than "
                                "foxtail.engine.duckdb.spill.limit allows: {}",
                                FirstLine(message)));
  }
  return SqlError("OUT_OF_MEMORY", kOutOfMemoryState,
                  fmt::format("The statement needs more memory than "
                              "foxtail.engine.duckdb.memory.limit allows: {}",
                              FirstLine(message)));
}

bool IsFullDisk(const duckdb::ErrorData& error) {
  const std::string& message = error.RawMessage();
  return (error.Type() == Type::IO || error.Type() == Type::TRANSACTION) &&
         (Holds(message, "No space left on device") || Holds(message, "Disk quota exceeded") ||
          Holds(message, "database or disk is full"));
}

// DuckLake's messages quote its own queries of a catalog in PostgreSQL, under any type.
std::optional<Error> CatalogUnavailable(std::string_view message) {
  const auto unavailable = [](std::string_view what) {
    return SqlError("CATALOG_UNAVAILABLE", kCannotConnectState, what);
  };
  if (const std::size_t at = message.find("Unable to connect to Postgres at \"");
      at != std::string_view::npos) {
    const std::string_view line = FirstLine(message.substr(at));
    const std::size_t cause = line.find("\": ");
    return unavailable(fmt::format(
        "The database that holds the table catalog cannot be reached: {}{}",
        cause == std::string_view::npos ? line : line.substr(cause + 3),
        Holds(line, "too many connections") ? ". Each open transaction holds one" : ""));
  }
  constexpr std::string_view kLosses[] = {"server closed the connection unexpectedly",
                                          "terminating connection due to",
                                          "no connection to the server"};
  const bool lost = std::ranges::any_of(kLosses, [&](auto loss) { return Holds(message, loss); });
  if ((lost && Holds(message, "Failed to ")) ||
      message.ends_with("Failed to execute query \"ROLLBACK\": ")) {
    return unavailable(
        "The connection to the database that holds the table catalog was lost. Before repeating "
        "a write, check whether it was committed");
  }
  return std::nullopt;
}

}  // namespace

Error SqlError(std::string_view error_class, std::string_view sql_state, std::string_view message) {
  return Error::Sql(std::string(sql_state), fmt::format("[{}] {}", error_class, message));
}

Error Denied(std::string_view message) {
  return SqlError("INSUFFICIENT_PERMISSIONS", "42501", message);
}

Error DatabaseNotFound(std::string_view database) {
  return SqlError("SCHEMA_NOT_FOUND", "42704",
                  fmt::format("The database {} does not exist", database));
}

// SQLAlchemy's has_table looks for the note.
Error TableNotFound(std::string_view as_written, std::string_view suggestion) {
  const std::string hint = suggestion.empty() ? "" : fmt::format(". Did you mean {}?", suggestion);
  return Error::Sql(
      "42P01",
      fmt::format("[{}] The table or view {} does not exist{}", kTableNotFound, as_written, hint),
      {fmt::format("SemanticException: Table not found {}", as_written)});
}

Error ToError(const duckdb::ErrorData& error) {
  const std::string& raw = error.RawMessage();
  if (const std::string state = Detail(error, kStateKey); !state.empty()) {
    std::vector<std::string> notes;
    if (std::string note = Detail(error, kNoteKey); !note.empty()) notes.push_back(std::move(note));
    return Error::Sql(state, raw, std::move(notes));
  }
  if (error.Type() == Type::INTERRUPT) {
    return {ErrorKind::kCancelled, "The statement was cancelled"};
  }
  if (error.Type() == Type::OUT_OF_MEMORY) return OutOfMemory(raw);
  if (auto unavailable = CatalogUnavailable(raw)) return std::move(*unavailable);
  if (IsFullDisk(error)) {
    return SqlError("DISK_FULL", "53100", "The server's disk is full. " + error.Message());
  }
  if (error.Type() == Type::PARSER && raw.starts_with("Max expression depth limit")) {
    return SqlError("STATEMENT_TOO_COMPLEX", "54001",
                    "The statement is nested too deeply. " + raw.substr(0, raw.find(". Use")));
  }
  for (const Rule& rule : kRules) {
    if (rule.type != error.Type() || !raw.starts_with(rule.start) ||
        !Holds(FirstLine(raw), rule.part)) {
      continue;
    }
    // DuckDB's own message would suggest its system views.
    const std::string name = Detail(error, "name");
    if (rule.error_class == kTableNotFound && !name.empty()) return TableNotFound(name);
    return SqlError(rule.error_class, rule.sql_state, error.Message());
  }
  return Error::Sql("42000", error.Message());
}

Error ToError(const std::exception& error) {
  if (const auto* ours = dynamic_cast<const Error*>(&error)) return *ours;
  // Extensions carry their own copy of DuckDB's exception types, so only the text tells.
  const duckdb::ErrorData parsed(error);
  return parsed.Type() == Type::INVALID ? Error::From(error) : ToError(parsed);
}

bool IsOutOfMemory(const Error& error) {
  return error.sql_state() == kOutOfMemoryState || error.sql_state() == kSpillLimitState;
}

void ThrowThroughDuckDb(const Error& error) {
  duckdb::unordered_map<std::string, std::string> details{{kStateKey, error.sql_state()}};
  if (!error.notes().empty()) details[kNoteKey] = error.notes().front();
  throw duckdb::Exception(details, Type::BINDER, error.what());
}

void FailRunningStatement(const Error& error) {
  if (error.kind() == ErrorKind::kCancelled) throw duckdb::InterruptException();
  const duckdb::unordered_map<std::string, std::string> details{{kStateKey, error.sql_state()}};
  throw duckdb::Exception(details, Type::IO, error.what());
}

}  // namespace foxtail::worker
