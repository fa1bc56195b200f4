#pragma once

#include "base/error.h"

namespace duckdb {
class DatabaseInstance;
}

namespace foxtail::worker {

// Makes DuckDB hand over each plan that it binds for a Caller, to note its tables for the audit log
// and apply the job's access rules. So they hold however the plan came about: through a view, a
// macro, query() or a prepared statement. Call it once, after InstallSandbox().
void InstallAccessRules(duckdb::DatabaseInstance& instance);

// `error` without DuckDB's guesses at what was meant, which may name what is denied.
[[nodiscard]] Error WithoutHints(const Error& error);

}  // namespace foxtail::worker
