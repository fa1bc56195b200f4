#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/log.h"

namespace foxtail {

struct LogStyle {
  bool json = false;
  LogLevel echo_from = LogLevel::kWarning;  // The least that also goes to standard error.
};

// As LogToFile() in base/log.h. The style holds for standard error too.
void LogToFile(const std::filesystem::path& file, const LogStyle& style);

// One JSON object, with the ids of this thread's LogScope. It is printable ASCII whatever the
// message, in which bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string JsonLogLine(std::chrono::system_clock::time_point time, LogLevel level,
                                      std::string_view message);

}  // namespace foxtail
