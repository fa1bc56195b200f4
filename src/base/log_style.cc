#include "base/log_style.h"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "base/log_scope.h"

namespace foxtail {

std::string JsonLogLine(std::chrono::system_clock::time_point time, LogLevel level,
                        std::string_view message) {
  constexpr const char* kLevels[] = {"info", "warning", "error"};
  nlohmann::ordered_json line = {
      {"time", fmt::format("{:%FT%TZ}", std::chrono::floor<std::chrono::milliseconds>(time))},
      {"level", kLevels[static_cast<std::size_t>(level)]},
      {"message", message}};
  if (const LogScope* scope = LogScope::Current()) {
    if (!scope->session().empty()) line["session"] = scope->session();
    if (!scope->operation().empty()) line["operation"] = scope->operation();
    if (!scope->batch().empty()) line["batch"] = scope->batch();
  }
  return line.dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace foxtail
