#pragma once

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace foxtail {

// What went wrong, as far as a caller acts on it. Each kind has a default SQLSTATE.
enum class ErrorKind : std::uint8_t {
  kInvalidInput,   // a malformed request, setting or file
  kInvalidHandle,  // no such session or operation, for this caller
  kInvalidState,   // a sound request at the wrong time
  kDenied,
  kLimitExceeded,
  kUnsupported,
  kCancelled,
  kTimedOut,
  kUnavailable,  // an engine or a peer is gone, or the gateway is stopping
  kSystem,       // the operating system refused
  kSql,          // the engine rejected or failed a statement
  kInternal,
};

// The one exception type. Its message is for the user: it names the cause and, if there is one,
// the remedy.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message);

  // A failed statement. `notes` are further lines that some clients search.
  static Error Sql(std::string sql_state, const std::string& message,
                   std::vector<std::string> notes = {});

  // A failed system call, as "<action>: <errno's text>". Call it before errno changes.
  static Error FromErrno(std::string_view action);

  // `error` itself if it is an Error, otherwise a kInternal one with its text.
  static Error From(const std::exception& error);

  [[nodiscard]] ErrorKind kind() const { return kind_; }
  [[nodiscard]] const std::string& sql_state() const { return sql_state_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  ErrorKind kind_;
  std::string sql_state_;
  std::vector<std::string> notes_;
};

}  // namespace foxtail
