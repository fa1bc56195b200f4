#pragma once

#include <memory>

#include "base/settings/setting.h"
#include "security/checks.h"

namespace foxtail::security::ldap {

// Neither contacts the directory yet. Both throw Error if the settings are unusable.
[[nodiscard]] std::unique_ptr<PasswordCheck> MakeCheck(const Settings& settings);
// Null unless the settings say where groups are found. It remembers nothing.
[[nodiscard]] std::unique_ptr<GroupSource> MakeGroupSource(const Settings& settings);

}  // namespace foxtail::security::ldap
