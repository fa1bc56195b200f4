#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "security/access/policy_file.h"
#include "security/audit.h"
#include "security/groups.h"
#include "security/proxy_rules.h"

namespace foxtail::security {

// What users may do once they are known, and the record of what they did. Thread-safe. Calls may
// block on the directory. Refusals throw Error.
class Authority {
 public:
  struct Sources {
    std::filesystem::path conf;  // Where relative paths start.
    std::filesystem::path logs;  // If empty, there is no audit log.
    std::unique_ptr<GroupSource> directory;
  };

  // `clock` must outlive this.
  Authority(const Settings& settings, const Clock& clock, Sources sources);

  // Whether users are to be kept apart: there is authentication, or there are access rules.
  [[nodiscard]] bool enforces() const { return authenticates_ || policy_ != nullptr; }
  [[nodiscard]] bool has_policy() const { return policy_ != nullptr; }
  [[nodiscard]] const std::filesystem::path& conf() const { return conf_; }
  [[nodiscard]] Groups& groups() { return groups_; }
  [[nodiscard]] AuditLog& audit() { return audit_; }

  // Without authentication anyone may, since anyone could sign in as `user`.
  void CheckMayActFor(const std::string& login, const std::string& user,
                      const std::string& address);
  // For an engine or a job in a JVM, where a user's code has the rights of the process.
  void CheckMayStartJvm() const;

  // As in access::PolicyFile; also empty if there is no policy.
  [[nodiscard]] std::string RulesFor(const std::string& user);

 private:
  const std::filesystem::path conf_;
  const bool authenticates_;
  const bool may_start_jvms_;
  const std::unique_ptr<access::PolicyFile> policy_;
  const ProxyRules proxy_rules_;
  Groups groups_;
  AuditLog audit_;
};

}  // namespace foxtail::security
