#pragma once

#include <string>

#include "gateway/fetch.h"

// A page of a result as the bytes of hive.thrift's RowSet. They are written straight from Arrow's
// buffers: going through the generated structs would cost an allocation and a few virtual calls
// for every value.
namespace foxtail::frontends::hive {

// From protocol V6.
[[nodiscard]] std::string EncodeColumns(const gateway::Page& page);

// Before V6.
[[nodiscard]] std::string EncodeRows(const gateway::Page& page);

}  // namespace foxtail::frontends::hive
