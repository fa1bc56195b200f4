#pragma once

#include <functional>

#include "worker/connection.h"

namespace duckdb {
class Planner;
}

// What a bound plan no longer shows: its views, and the names in a statement that fails to bind.
// Both calls note those for the audit log, and throw Error if the job's rules refuse one.
namespace foxtail::worker {

// Looks at what the statement would change, so that a refusal comes before any error that tells
// whether it exists.
void CheckTarget(Connection& connection, const duckdb::SQLStatement& statement);

// Binds a copy of the statement, or of a new view's query, with the job's parameters, and watches
// what that looks up. `prepare` is the PREPARE of an EXECUTE, and otherwise null.
void Rehearse(Connection& connection, const duckdb::SQLStatement& statement,
              const duckdb::SQLStatement* prepare);

// Calls `plan`, in a transaction, with a watched planner for it to bind `statement` with.
void WatchPlanner(Connection& connection, const duckdb::SQLStatement& statement,
                  const std::function<void(duckdb::Planner&)>& plan);

// Makes `binder` and its children note and check what they look up.
void Watch(duckdb::Binder& binder);

// query() and query_table() may name other things when they are bound again. This makes them watch.
void WatchComputedQueries(duckdb::DatabaseInstance& instance);

// The statement within an EXPLAIN or a PREPARE; any other is its own.
[[nodiscard]] const duckdb::SQLStatement& Innermost(const duckdb::SQLStatement& statement);

}  // namespace foxtail::worker
