#pragma once

#include <cstddef>

#include "worker/connection.h"
#include "worker/outcome.h"

namespace foxtail::worker {

// Binds a copy of a statement that has passed the checks, with no values for its parameters. Throws
// Error if it does not bind, or if the job's access rules refuse it.
[[nodiscard]] Signature SignatureOf(Connection& connection, const duckdb::SQLStatement& statement,
                                    std::size_t parameters);

// One whose parameters may have any type.
[[nodiscard]] Signature OpenSignature(std::size_t parameters, SchemaPtr columns);

// Those of a statement that returns no rows by nature.
[[nodiscard]] SchemaPtr NoColumns();

}  // namespace foxtail::worker
