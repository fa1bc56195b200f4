#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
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

// Hears of each change to the file once it is noticed, with the error if it is not taken up.
using OnReload = std::function<void(const std::filesystem::path& file, const Error* refusal)>;

// Null if the settings name no file. A relative path starts at `conf`. Throws Error.
[[nodiscard]] std::unique_ptr<PolicyFile> OpenPolicyFile(const Settings& settings,
                                                         const std::filesystem::path& conf,
                                                         OnReload on_reload = {});

}  // namespace foxtail::security::access
