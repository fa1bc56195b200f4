#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "base/arrow_support.h"
#include "worker/job.h"
#include "worker/outcome.h"
#include "worker/session.h"

// The one way by which users' SQL reaches DuckDB.
namespace foxtail::worker {

// Runs `steps`, each one statement, all or none. Outside a transaction, steps that lose a race
// with another writer are run again.
[[nodiscard]] Outcome RunSteps(Session& session, const std::shared_ptr<Job>& job,
                               const std::vector<std::string>& steps);

// Checks `steps` as far as that can be done without running any.
[[nodiscard]] Signature PrepareSteps(Session& session, const std::shared_ptr<Job>& job,
                                     const std::vector<std::string>& steps, std::size_t parameters);

// The columns that a query would return.
[[nodiscard]] SchemaPtr QuerySchema(Session& session, const std::shared_ptr<Job>& job,
                                    const std::string& sql);

}  // namespace foxtail::worker
