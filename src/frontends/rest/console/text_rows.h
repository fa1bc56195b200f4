#pragma once

#include <string>
#include <vector>

#include "base/arrow_support.h"

namespace foxtail::frontends::rest::console {

// Appends a JSON list of rows, each a list of strings and nulls. JavaScript would round a BIGINT or
// a DECIMAL that came as a number. Throws Error for a type that has no text.
void AppendTextRows(const std::vector<BatchPtr>& batches, std::string& json);

}  // namespace foxtail::frontends::rest::console
