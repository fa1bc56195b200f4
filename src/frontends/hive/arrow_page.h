#pragma once

#include "gateway/fetch.h"
#include "protocols/gen/hive_types.h"

namespace foxtail::frontends::hive {

// A page in Kyuubi's Arrow mode: one binary value that holds one IPC record batch and the
// end-of-stream marker, with no schema. The driver derives that from the Thrift schema, so nested
// values and calendar intervals become text, and timestamps microseconds or text. An empty page has
// no column, which is how the driver knows the end.
[[nodiscard]] foxtail::hive::RowSet ToArrowRowSet(const gateway::Page& page,
                                                  bool timestamps_as_text);

}  // namespace foxtail::frontends::hive
