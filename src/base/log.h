#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <utility>

// The process's log. Thread-safe, and never throws. Pass users' text through Printable().
namespace foxtail {

enum class LogLevel : std::uint8_t { kInfo, kWarning, kError };

// Until this is called, everything goes to standard error. Afterwards everything goes to `file`,
// which is rotated at 32 MiB with four older files kept, and only warnings and errors are echoed.
// Call it before starting threads.
void LogToFile(const std::filesystem::path& file);

void Log(LogLevel level, std::string_view message);

template <typename... Args>
void LogInfo(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kInfo, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void LogWarning(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kWarning, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void LogError(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kError, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace foxtail
