#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/settings/setting.h"
#include "security/groups.h"

namespace foxtail::security {

// Hadoop's rules for who may act for whom: hadoop.proxyuser.NAME.{hosts,users,groups}. Thread-safe.
class ProxyRules {
 public:
  // Throws Error for a malformed rule.
  explicit ProxyRules(const Settings& settings);

  // Throws an Error that names the rule in the way. May block, to look up hosts and groups.
  void Check(const std::string& login, const std::string& user, const std::string& address,
             Groups& groups) const;

 private:
  struct Rule {
    std::vector<std::string> hosts;  // Names, addresses and CIDR ranges.
    std::vector<std::string> users;
    std::vector<std::string> groups;
  };

  std::map<std::string, Rule> by_login_;
};

}  // namespace foxtail::security
