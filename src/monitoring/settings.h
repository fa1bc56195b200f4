#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::monitoring {

inline const Setting kEnabled{"foxtail.metrics.enabled", value_types::Boolean(), "true",
                              Scope::kGateway, "Whether the REST port serves `/metrics`."};

inline const Setting kNeedsLogin{
    "foxtail.metrics.login.required", value_types::Boolean(), "false", Scope::kGateway,
    "Whether `/metrics` needs the credentials of some user, as the REST API does."};

inline const Setting kSampleInterval{
    "foxtail.metrics.sample.interval", value_types::TimeSpan(), "PT5S", Scope::kGateway,
    "How often the database is checked, the batch queue is counted, and the console's charts get "
    "one of their 720 points. At least 200 ms."};

inline const Setting kReporters{"foxtail.metrics.reporters", value_types::List(), "PROMETHEUS",
                                Scope::kGateway, "Kyuubi's. Any other reporter gets a warning."};

inline const Setting kKyuubisListener{"foxtail.metrics.prometheus.*", value_types::Text(), "",
                                      Scope::kGateway,
                                      "Kyuubi's `port`, `path` and so on. They are ignored, with a "
                                      "warning that says what to scrape."};

inline const Setting kLogFormat{"foxtail.log.format", value_types::Choice({"TEXT", "JSON"}), "TEXT",
                                Scope::kGateway,
                                "The form of lines in `logs/foxtail.log` and on standard error."};

inline const Setting kStderrLevel{
    "foxtail.log.stderr.level", value_types::Choice({"INFO", "WARNING", "ERROR"}), "WARNING",
    Scope::kGateway, "The least level of the lines that also go to standard error."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("Metrics and logs", kEnabled, kNeedsLogin, kSampleInterval, kReporters,
               kKyuubisListener, kLogFormat, kStderrLevel);
}

}  // namespace foxtail::monitoring
