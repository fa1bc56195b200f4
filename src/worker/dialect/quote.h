#pragma once

#include <string>
#include <string_view>

namespace foxtail::worker {

// An expression or a name that DuckDB reads back as `value`, whatever that holds. Both throw Error
// for what DuckDB cannot hold at all: text that is not UTF-8, and a name with a NUL.
[[nodiscard]] std::string QuoteString(std::string_view value);
[[nodiscard]] std::string QuoteName(std::string_view value);

}  // namespace foxtail::worker
