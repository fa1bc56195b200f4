#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "gateway/gateway.h"

namespace prometheus {
class Registry;
}  // namespace prometheus

namespace foxtail::monitoring {

// What a gateway holds at one moment. It is counted afresh each time, so no figure can drift.
class Census {
 public:
  // Waits for no engine or client.
  Census(gateway::Gateway& gateway, const std::vector<std::string>& engine_types);

  [[nodiscard]] std::int64_t sessions() const;
  [[nodiscard]] std::int64_t running_operations() const;
  [[nodiscard]] std::int64_t engines() const;

  void AddTo(prometheus::Registry& registry) const;

 private:
  std::map<std::string, std::int64_t> sessions_;                         // By frontend.
  std::map<std::string, std::int64_t> running_;                          // By kind.
  std::map<std::pair<std::string, std::string>, std::int64_t> engines_;  // By type and state.
  std::int64_t open_operations_ = 0;
  std::chrono::duration<double> oldest_running_{};
};

}  // namespace foxtail::monitoring
