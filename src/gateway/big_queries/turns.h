#pragma once

#include <condition_variable>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "engines/engine.h"

namespace foxtail::gateway::big_queries {

// Limits how many moved statements run at once, or their engines would take the machine from the
// neighbours whom the move protects. Thread-safe.
class Turns {
 public:
  explicit Turns(const Settings& settings);

  // Waits behind earlier callers, but for those whose user is at the limit, and says so in the
  // call's log. The turn lasts as long as the result, which must not outlive this.
  [[nodiscard]] std::shared_ptr<void> Take(const std::string& user, engines::Call& call);

 private:
  void Return(const std::string& user);

  const std::size_t limit_;
  const std::size_t limit_per_user_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<std::string> waiting_;  // Their users, oldest first.
  std::multiset<std::string> running_;
};

}  // namespace foxtail::gateway::big_queries
