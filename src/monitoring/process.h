#pragma once

#include <chrono>

namespace prometheus {
class Registry;
}  // namespace prometheus

namespace foxtail::monitoring {

// Adds this process's figures, under the names that all of Prometheus's clients use. Leaves out
// those that cannot be read, as when descriptors have run out.
void AddProcessMetrics(std::chrono::system_clock::time_point started,
                       prometheus::Registry& registry);

}  // namespace foxtail::monitoring
