#pragma once

#include <cstdint>
#include <duckdb/main/query_result.hpp>
#include <duckdb/parser/sql_statement.hpp>
#include <memory>
#include <optional>

#include "worker/outcome.h"
#include "worker/session.h"

namespace foxtail::worker {

// Runs a statement that has passed the checks until its result can be read, with the parameters
// of the connection's job, which it tells the plan and the progress. If `may_stream`, a query keeps
// running as it is read; otherwise the result is complete, and held in memory that counts towards
// the limit and can spill.
[[nodiscard]] std::unique_ptr<duckdb::QueryResult> RunStatement(
    duckdb::ClientContext& context, duckdb::unique_ptr<duckdb::SQLStatement> statement,
    bool may_stream);

// Reads the count of a statement that has one.
[[nodiscard]] std::optional<std::int64_t> ModifiedRows(duckdb::QueryResult& result);

// Holds on to `lease` only while the result streams.
[[nodiscard]] Outcome ToOutcome(std::unique_ptr<duckdb::QueryResult> result,
                                std::unique_ptr<Session::Lease> lease);

}  // namespace foxtail::worker
