#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "base/text.h"
#include "base/utf8.h"

namespace foxtail::security {

inline constexpr std::string_view kUserNameRule =
    "1 to 256 bytes of UTF-8, without control characters or spaces at its ends";

// Whether `name` keeps kUserNameRule.
[[nodiscard]] inline bool IsUserName(std::string_view name) {
  constexpr std::size_t kMaxBytes = 256;
  return !name.empty() && name.size() <= kMaxBytes && Trim(name) == name &&
         !FindInvalidUtf8(name) &&
         std::ranges::none_of(name, [](unsigned char c) { return c < ' ' || c == 0x7F; });
}

}  // namespace foxtail::security
