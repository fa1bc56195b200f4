#pragma once

#include <cstddef>
#include <memory>

#include "worker/dialect/command.h"
#include "worker/job.h"
#include "worker/outcome.h"

namespace foxtail::worker {

class Session;

// Carries out a client's statement. SHOW and DESCRIBE answer with the columns that tools expect.
[[nodiscard]] Outcome RunCommand(Session& session, const std::shared_ptr<Job>& job,
                                 const Command& command);

// What the command takes and gives, without changing anything.
[[nodiscard]] Signature PrepareCommand(Session& session, const std::shared_ptr<Job>& job,
                                       const Command& command, std::size_t parameters);

}  // namespace foxtail::worker
