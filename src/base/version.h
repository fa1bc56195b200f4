#pragma once

#include <string_view>

namespace foxtail {

[[nodiscard]] std::string_view Version();

}  // namespace foxtail
