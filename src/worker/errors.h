#pragma once

#include <exception>
#include <string_view>

#include "base/error.h"

namespace duckdb {
class ErrorData;
}

// Errors as clients know them from Spark: a bracketed class and a SQLSTATE.
namespace foxtail::worker {

[[nodiscard]] Error SqlError(std::string_view error_class, std::string_view sql_state,
                             std::string_view message);
[[nodiscard]] Error Denied(std::string_view message);
[[nodiscard]] Error DatabaseNotFound(std::string_view database);
[[nodiscard]] Error TableNotFound(std::string_view as_written, std::string_view suggestion = {});

[[nodiscard]] Error ToError(const duckdb::ErrorData& error);
// For an exception of DuckDB's, of ours or of anyone else's.
[[nodiscard]] Error ToError(const std::exception& error);

// Whether the statement has run out of memory, or of the disk space that stands in for it.
[[nodiscard]] bool IsOutOfMemory(const Error& error);

// For code that DuckDB calls while binding. ToError() gives `error` back, with the place in the
// statement added, and an open transaction stays usable.
[[noreturn]] void ThrowThroughDuckDb(const Error& error);

// The same for code that DuckDB calls while it executes. An open transaction is spoilt, since the
// statement may have written some rows.
[[noreturn]] void FailRunningStatement(const Error& error);

// Calls `body`, and throws its Error with ThrowThroughDuckDb().
template <typename Body>
auto WithinDuckDb(Body body) {
  try {
    return body();
  } catch (const Error& error) {
    ThrowThroughDuckDb(error);
  }
}

}  // namespace foxtail::worker
