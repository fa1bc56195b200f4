#pragma once

#include <string>
#include <string_view>

#include "engines/engine.h"

// What the audit log and the console say of a relayed plan. All throw Error for a message that is
// malformed.
namespace foxtail::frontends::spark_connect {

// Of an ExecutePlan request: its SQL, or else the kind of its plan, as "Spark Connect: aggregate".
[[nodiscard]] std::string DescribePlan(std::string_view request);

// Whether this reply of an execution is the engine's note to the gateway, and not for the client.
[[nodiscard]] bool IsNote(std::string_view reply);

// Tells `call` of the tables, the usage and the plan in such a reply.
void TakeNote(std::string_view reply, engines::Call& call);

}  // namespace foxtail::frontends::spark_connect
