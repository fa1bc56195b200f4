#include "frontends/flight_sql/statuses.h"

#include <fmt/format.h>

#include <string>

#include "base/utf8_repair.h"
#include "frontends/flight_sql/settings.h"
#include "security/authenticator.h"

namespace foxtail::frontends::flight_sql {
namespace {

using protocols::GrpcCode;

// ADBC chooses its exception by the code. Never kUnimplemented, which it takes to mean that no
// statement can be prepared, and then hides.
GrpcCode CodeOfSqlState(std::string_view state) {
  if (state == "42501") return GrpcCode::kPermissionDenied;
  if (state.starts_with("53") || state.starts_with("54")) return GrpcCode::kResourceExhausted;
  if (state.starts_with("08") || state == "57P03") return GrpcCode::kUnavailable;
  if (state.starts_with("58") || state.starts_with("XX")) return GrpcCode::kInternal;
  return GrpcCode::kInvalidArgument;
}

GrpcCode CodeOf(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::kSql:
      return CodeOfSqlState(error.sql_state());
    case ErrorKind::kInvalidInput:
      return GrpcCode::kInvalidArgument;
    case ErrorKind::kInvalidHandle:
      return GrpcCode::kNotFound;
    case ErrorKind::kInvalidState:
      return GrpcCode::kFailedPrecondition;
    case ErrorKind::kDenied:
      return GrpcCode::kPermissionDenied;
    case ErrorKind::kLimitExceeded:
      return GrpcCode::kResourceExhausted;
    case ErrorKind::kUnsupported:
      return GrpcCode::kUnimplemented;
    case ErrorKind::kCancelled:
      return GrpcCode::kCancelled;
    case ErrorKind::kTimedOut:
      return GrpcCode::kDeadlineExceeded;
    case ErrorKind::kUnavailable:
      return GrpcCode::kUnavailable;
    case ErrorKind::kSystem:
    case ErrorKind::kInternal:
      break;
  }
  return GrpcCode::kInternal;
}

// Clients drop trailers of more than 8 KB, in which a byte may take three. A long message keeps its
// end too, since a failed launch ends with the engine's log.
std::string FitForTrailers(std::string_view message) {
  constexpr std::size_t kHeadBytes = 1500;
  constexpr std::size_t kTailBytes = 800;
  std::string fitted;
  if (message.size() > kHeadBytes + kTailBytes) {
    AppendRepairedUtf8(Shortened(message, kHeadBytes), fitted);
    message.remove_prefix(message.size() - kTailBytes);
  }
  AppendRepairedUtf8(message, fitted);
  return Shortened(fitted, kHeadBytes + kTailBytes + 16);  // Repairs make it longer.
}

}  // namespace

protocols::GrpcStatus StatusOf(const std::exception& thrown) {
  if (dynamic_cast<const security::Unauthenticated*>(&thrown) != nullptr) {
    return {.code = GrpcCode::kUnauthenticated, .message = FitForTrailers(thrown.what())};
  }
  const Error error = Error::From(thrown);
  std::string message = error.what();
  if (const std::string state = "SQLSTATE: " + error.sql_state();
      message.find(state) == std::string::npos) {
    message += " " + state;
  }
  return {.code = CodeOf(error), .message = FitForTrailers(message)};
}

void CheckRequest(const arrow::Status& status) {
  if (status.ok()) return;
  if (status.IsOutOfMemory()) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("The request is too large once unpacked ({})", kMaxMessageSize.key()));
  }
  if (status.IsNotImplemented()) {
    throw Error(ErrorKind::kUnsupported, "Foxtail does not support this: " + status.message());
  }
  throw Error(ErrorKind::kInvalidInput, "Malformed Flight SQL request: " + status.message());
}

}  // namespace foxtail::frontends::flight_sql
