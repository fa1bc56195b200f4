#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace foxtail {

struct Property {
  std::string key;
  std::string value;
  std::size_t line;  // Where it starts, from 1.
};

// A text file's content, which is UTF-8, or UTF-16 with a byte order mark. Drops the mark.
[[nodiscard]] std::string ToUtf8(std::string_view bytes);

// Reads Java's properties format, as Kyuubi does: `key=value`, `key: value` or `key value`;
// comment lines start with # or !; a backslash escapes a character or continues a line. Values
// are trimmed. The text is UTF-8, or UTF-16 with a byte order mark, with any line endings.
// Throws an Error that starts with "line N: ".
[[nodiscard]] std::vector<Property> ParseProperties(std::string_view bytes);

}  // namespace foxtail
