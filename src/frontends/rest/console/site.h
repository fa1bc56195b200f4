#pragma once

#include <filesystem>
#include <string_view>

#include "base/http/server.h"
#include "base/settings/setting.h"

namespace foxtail::frontends::rest::console {

// The console's pages and scripts, which are the same for everyone and need no sign-in.
// Thread-safe.
class Site {
 public:
  explicit Site(const Settings& settings);

  // Whether `path`, a target without its query, is / or lies in /ui.
  [[nodiscard]] static bool Has(std::string_view path);

  // For a GET or a HEAD of such a path. Throws Error if there is no such file.
  void Serve(http::Exchange& exchange, std::string_view path) const;

 private:
  [[nodiscard]] bool TrySend(http::Exchange& exchange, std::string_view name) const;

  const std::filesystem::path folder_;  // Empty for the embedded files.
};

}  // namespace foxtail::frontends::rest::console
