#include "monitoring/setup.h"

#include "monitoring/settings.h"

namespace foxtail::monitoring {

LogStyle LogStyleOf(const Settings& settings) {
  LogStyle style{.json = kLogFormat.Get(settings) == "JSON"};
  const std::string least = kStderrLevel.Get(settings);
  if (least == "INFO") style.echo_from = LogLevel::kInfo;
  if (least == "ERROR") style.echo_from = LogLevel::kError;
  return style;
}

void WarnAboutReporters(const Settings& settings, const Endpoint& rest) {
  if (!kEnabled.Get(settings)) return;
  const std::string remedy =
      fmt::format("Prometheus can scrape /metrics on the REST port, {}", rest.ToString());
  for (const std::string& name : kReporters.Get(settings)) {
    if (EqualsIgnoreCase(name, "PROMETHEUS")) continue;
    LogWarning("{} names {}, which Foxtail lacks. {}", kReporters.key(), Printable(name), remedy);
  }
  std::string prefix = kKyuubisListener.key();
  prefix.pop_back();  // The *.
  for (const auto& [key, value] : settings) {
    if (StartsWithIgnoreCase(key, prefix)) LogWarning("{} is ignored. {}", key, remedy);
  }
}

}  // namespace foxtail::monitoring
