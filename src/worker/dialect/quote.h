#pragma once

#include <string>
#include <string_view>

namespace foxtail::worker {

// An expression or a name that DuckDB reads back as `value`, whatever that holds.
[[nodiscard]] std::string QuoteString(std::string_view value);
[[nodiscard]] std::string QuoteName(std::string_view value);

}  // namespace foxtail::worker
