#pragma once

#include <span>
#include <string_view>

namespace foxtail::frontends::rest::console {

struct EmbeddedFile {
  std::string_view name;  // Such as "assets/index-1a2b3c.js".
  std::string_view content;
  std::string_view gzipped;  // Empty if that would save little.
};

// The built console, as web/embed.py has written it. None in a build without FOXTAIL_CONSOLE.
[[nodiscard]] std::span<const EmbeddedFile> EmbeddedFiles();

}  // namespace foxtail::frontends::rest::console
