#pragma once

#include <memory>

#include "protocols/gen/embedded_types.h"
#include "worker/job.h"

namespace foxtail::worker {

class Session;

// What could make a statement answer otherwise in a fresh session with the same options. The names
// are those of what the session holds, of the functions that reach it without naming it, and of the
// warehouse's views and macros that mention any of these. In doubt, a name is listed.
[[nodiscard]] embedded::SessionState StateOf(Session& session, const std::shared_ptr<Job>& job);

}  // namespace foxtail::worker
