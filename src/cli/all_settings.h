#pragma once

#include <string>

#include "base/settings/registry.h"

namespace foxtail::cli {

// The settings of every module.
[[nodiscard]] SettingRegistry AllSettings();

// The text of docs/settings.md.
[[nodiscard]] std::string SettingsPage();

}  // namespace foxtail::cli
