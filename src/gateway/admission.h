#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "base/settings/setting.h"

namespace foxtail::gateway {

struct Identity {
  std::string login;    // Who connected. Handles belong to this name.
  std::string user;     // Whom the session acts for: the login, or its proxy user.
  std::string address;  // The client's IP address.
};

// Decides who may open a session, by the deny lists and the limits on sessions. Thread-safe.
class Admission {
 public:
  // `settings` must outlive this.
  explicit Admission(const Settings& settings);

  // Counts one more session, or throws an Error that names the rule.
  void Admit(const Identity& identity);
  void Release(const Identity& identity);

 private:
  // Sessions by user and address; an empty one stands for all.
  using Group = std::pair<std::string, std::string>;

  const Settings& settings_;
  const std::vector<std::string> unlimited_users_;
  const std::vector<std::string> denied_users_;
  const std::vector<std::string> denied_addresses_;

  std::mutex mutex_;
  std::map<Group, std::int64_t> sessions_;
};

}  // namespace foxtail::gateway
