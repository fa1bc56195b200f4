#pragma once

#include <filesystem>
#include <memory>

#include "base/clock.h"
#include "base/settings/setting.h"
#include "security/checks.h"

namespace foxtail::security::jwt {

// A relative path starts at `conf`. `clock` must outlive the result. Throws Error.
[[nodiscard]] std::unique_ptr<TokenCheck> MakeCheck(const Settings& settings,
                                                    const std::filesystem::path& conf,
                                                    const Clock& clock);

}  // namespace foxtail::security::jwt
