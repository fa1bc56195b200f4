#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

#include "base/error.h"

namespace foxtail {
namespace {

constexpr const char* kPattern = "%Y-%m-%d %H:%M:%S.%e %l: %v";

spdlog::logger& Logger() {
  // Never destroyed, so that threads may log while the process exits.
  static spdlog::logger* const logger = [] {
    auto* made = new spdlog::logger("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern(kPattern);
    made->flush_on(spdlog::level::info);
    return made;
  }();
  return *logger;
}

}  // namespace

void LogToFile(const std::filesystem::path& file) {
  constexpr std::size_t kFileBytes = std::size_t{32} << 20;
  constexpr std::size_t kOlderFiles = 4;
  try {
    auto sink =
        std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file, kFileBytes, kOlderFiles);
    sink->set_pattern(kPattern);
    Logger().sinks().front()->set_level(spdlog::level::warn);
    Logger().sinks().push_back(std::move(sink));
  } catch (const spdlog::spdlog_ex& error) {
    throw Error(ErrorKind::kSystem, error.what());
  }
}

void Log(LogLevel level, std::string_view message) {
  switch (level) {
    case LogLevel::kInfo:
      return Logger().info(message);
    case LogLevel::kWarning:
      return Logger().warn(message);
    case LogLevel::kError:
      return Logger().error(message);
  }
}

}  // namespace foxtail
