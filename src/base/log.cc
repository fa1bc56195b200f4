#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

#include "base/error.h"
#include "base/log_style.h"

namespace foxtail {
namespace {

constexpr const char* kPattern = "%Y-%m-%d %H:%M:%S.%e %l: %v";

struct Output {
  spdlog::logger logger{"", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  bool json = false;
};

Output& TheOutput() {
  // Never destroyed, so that threads may log while the process exits.
  static Output* const output = [] {
    auto* made = new Output();
    made->logger.set_pattern(kPattern);
    made->logger.flush_on(spdlog::level::info);
    return made;
  }();
  return *output;
}

spdlog::level::level_enum LevelOf(LogLevel level) {
  constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::info, spdlog::level::warn,
                                                   spdlog::level::err};
  return kLevels[static_cast<std::size_t>(level)];
}

}  // namespace

void LogToFile(const std::filesystem::path& file) { LogToFile(file, {}); }

void LogToFile(const std::filesystem::path& file, const LogStyle& style) {
  constexpr std::size_t kFileBytes = std::size_t{32} << 20;
  constexpr std::size_t kOlderFiles = 4;
  auto& [logger, json] = TheOutput();
  try {
    logger.sinks().push_back(
        std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file, kFileBytes, kOlderFiles));
  } catch (const spdlog::spdlog_ex& error) {
    throw Error(ErrorKind::kSystem, error.what());
  }
  logger.sinks().front()->set_level(LevelOf(style.echo_from));
  logger.set_pattern(style.json ? "%v" : kPattern);
  json = style.json;
}

void Log(LogLevel level, std::string_view message) {
  auto& [logger, json] = TheOutput();
  if (!json) return logger.log(LevelOf(level), message);
  logger.log(LevelOf(level), JsonLogLine(std::chrono::system_clock::now(), level, message));
}

}  // namespace foxtail
