#include "base/error.h"

#include <cerrno>
#include <system_error>
#include <utility>

namespace foxtail {
namespace {

const char* DefaultSqlState(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::kInvalidInput:
      return "22023";
    case ErrorKind::kInvalidHandle:
      return "HY000";
    case ErrorKind::kInvalidState:
      return "HY010";
    case ErrorKind::kDenied:
      return "42501";
    case ErrorKind::kLimitExceeded:
      return "54000";
    case ErrorKind::kUnsupported:
      return "0A000";
    case ErrorKind::kCancelled:
      return "HY008";
    case ErrorKind::kTimedOut:
      return "HYT00";
    case ErrorKind::kUnavailable:
      return "08S01";
    case ErrorKind::kSystem:
      return "58030";
    case ErrorKind::kSql:
      return "42000";
    case ErrorKind::kInternal:
      break;
  }
  return "XX000";
}

}  // namespace

Error::Error(ErrorKind kind, const std::string& message)
    : std::runtime_error(message), kind_(kind), sql_state_(DefaultSqlState(kind)) {}

Error Error::Sql(std::string sql_state, const std::string& message,
                 std::vector<std::string> notes) {
  Error error(ErrorKind::kSql, message);
  error.sql_state_ = std::move(sql_state);
  error.notes_ = std::move(notes);
  return error;
}

Error Error::FromErrno(std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  return {ErrorKind::kSystem, std::string(action) + ": " + cause};
}

Error Error::From(const std::exception& error) {
  if (const auto* ours = dynamic_cast<const Error*>(&error)) return *ours;
  return {ErrorKind::kInternal, error.what()};
}

}  // namespace foxtail
