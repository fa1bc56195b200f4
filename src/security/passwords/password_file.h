#pragma once

#include <filesystem>
#include <memory>

#include "base/settings/setting.h"
#include "security/checks.h"

namespace foxtail::security::passwords {

// A relative path starts at `conf`. The file is read again when it changes. Throws Error.
[[nodiscard]] std::unique_ptr<PasswordCheck> MakeCheck(const Settings& settings,
                                                       const std::filesystem::path& conf);

}  // namespace foxtail::security::passwords
