#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/settings/setting.h"

namespace foxtail::security::access {

// The administrator's access rules. Thread-safe.
class PolicyFile {
 public:
  virtual ~PolicyFile() = default;

  // What an engine enforces for this user, as rules.h describes; empty if the user is exempt. It
  // follows changes to the file.
  [[nodiscard]] virtual std::string RulesFor(const std::string& user,
                                             const std::vector<std::string>& groups) = 0;
};

// Null if the settings name no file. A relative path starts at `conf`. Throws Error.
[[nodiscard]] std::unique_ptr<PolicyFile> OpenPolicyFile(const Settings& settings,
                                                         const std::filesystem::path& conf);

}  // namespace foxtail::security::access
