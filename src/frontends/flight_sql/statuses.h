#pragma once

#include <arrow/result.h>

#include <exception>
#include <utility>

#include "protocols/grpc_call.h"

namespace foxtail::frontends::flight_sql {

// Flight has no place for a SQLSTATE, so it is in the message and in this trailer.
inline constexpr const char* kSqlStateTrailer = "x-foxtail-sqlstate";

// What tells a client of `thrown`.
[[nodiscard]] protocols::GrpcStatus StatusOf(const std::exception& thrown);

// As Check() and Unwrap(), for what Arrow makes of a client's request: the Error blames that.
void CheckRequest(const arrow::Status& status);

template <typename T>
T UnwrapRequest(arrow::Result<T> result) {
  CheckRequest(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace foxtail::frontends::flight_sql
