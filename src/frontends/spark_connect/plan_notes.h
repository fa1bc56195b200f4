#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the audit log says of a relayed plan. Both throw Error for a message that is malformed.
namespace foxtail::frontends::spark_connect {

// Of an ExecutePlan request: its SQL, or else the kind of its plan, as "Spark Connect: aggregate".
[[nodiscard]] std::string DescribePlan(std::string_view request);

// The tables and paths that the engine reports in this reply of an execution. If there are any, the
// reply has nothing else, and is not for the client.
[[nodiscard]] std::vector<std::string> TablesInReply(std::string_view reply);

}  // namespace foxtail::frontends::spark_connect
