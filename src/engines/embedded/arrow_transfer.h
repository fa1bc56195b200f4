#pragma once

#include <cstdint>
#include <string>

#include "base/arrow_support.h"
#include "engines/embedded/engine_link.h"

// Arrow data on a channel, laid out as protocols/embedded.thrift says.
namespace foxtail::engines::embedded {

// An IPC stream of the row; empty if it is null or has no column. Throws Error unless it is one
// valid row.
[[nodiscard]] std::string SerializeParameters(const BatchPtr& row);

// Reads the frame that follows a reply, within the same Rpc. Null if `size` is 0.
[[nodiscard]] std::shared_ptr<arrow::Buffer> ReceiveRows(wire::EngineClient& engine,
                                                         std::int64_t size);

// The batch shares the memory of `rows`. Null if that is.
[[nodiscard]] BatchPtr ReadRows(const SchemaPtr& schema, std::shared_ptr<arrow::Buffer> rows);

}  // namespace foxtail::engines::embedded
