#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <vector>

#include "base/settings/setting.h"
#include "security/ldap/connection.h"
#include "security/slots.h"

namespace foxtail::security::ldap {

// The replicas of one directory. Thread-safe.
class Servers {
 public:
  static constexpr std::size_t kMaxConnections = 64;

  // Throws Error if the settings are unusable.
  explicit Servers(const Settings& settings);

  // Runs `work` on a new connection, first to the server that last answered. While it fails with
  // kUnavailable, it is run again on the next. Each server has its share of the time that is left.
  // The causes go to the log, not into the Error.
  void Ask(const std::function<void(Connection&)>& work);

 private:
  const std::vector<Server> servers_;
  const Duration timeout_;
  std::atomic<std::size_t> preferred_ = 0;
  Slots connections_{kMaxConnections};
};

}  // namespace foxtail::security::ldap
