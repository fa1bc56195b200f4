#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/settings/setting.h"

namespace foxtail::security::jwt {

struct KeySource {
  std::string name;  // For messages. It leaves out a URL's query.
  bool is_file = false;
  // Returns the JWKS as it is now, within a bounded time, or throws Error.
  std::function<std::string()> read;
};

// Reads nothing but the authorities' certificates yet. A relative path starts at `conf`. Throws
// Error.
[[nodiscard]] KeySource MakeKeySource(const Settings& settings, const std::filesystem::path& conf);

}  // namespace foxtail::security::jwt
