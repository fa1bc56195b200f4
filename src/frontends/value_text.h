#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>
#include <string>

namespace foxtail::frontends {

// Appends the text of the value in a row, which must not be NULL. For one thread at a time.
using TextWriter = std::function<void(std::int64_t row, std::string& out)>;

// Writes values as Spark Thrift Server does: timestamps in their column's zone and without trailing
// zeros, decimals at their full scale, and nested values in a JSON-like form that escapes nothing.
// `array` must outlive the writer. Throws Error for a type that Hive does not have.
[[nodiscard]] TextWriter MakeTextWriter(const arrow::Array& array);

// The double that prints as `value` does: 1.1f gives 1.1, not 1.100000023841858.
[[nodiscard]] double WidenByDigits(float value);

}  // namespace foxtail::frontends
