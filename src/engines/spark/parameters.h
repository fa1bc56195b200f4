#pragma once

#include <string>

#include "base/arrow_support.h"

namespace foxtail::engines::spark {

// A statement's one row of parameters as an Arrow IPC stream, each in the nearest type that Spark
// reads. Timestamps and durations lose their nanoseconds. Throws Error, which names the parameter,
// if there is no such type or a value does not fit it.
[[nodiscard]] std::string EncodeParameters(const arrow::RecordBatch& row);

}  // namespace foxtail::engines::spark
