#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::engines::spark {

inline const Setting kDoAs{
    "foxtail.engine.doAs.enabled", value_types::Boolean(), "true", Scope::kGateway,
    "Whether, with authentication, Hadoop sees an engine or a job as its user. If not, it sees the "
    "gateway."};

inline const Setting kTokenInterval{
    "foxtail.credentials.renewal.interval", value_types::TimeSpan(), "PT1H", Scope::kGateway,
    "How often running engines get new delegation tokens. Keep it well below their lifetime."};

inline const Setting kTokenRetry{"foxtail.credentials.renewal.retry.wait", value_types::TimeSpan(),
                                 "PT1M", Scope::kGateway, "The pause after that has failed."};

inline const Setting kTokenTimeout{"foxtail.credentials.timeout", value_types::TimeSpan(), "PT1M",
                                   Scope::kGateway, "How long getting tokens may take."};

inline const Setting kFileSystemTokens{
    "foxtail.credentials.hadoopfs.enabled", value_types::Boolean(), "true", Scope::kGateway,
    "Whether the gateway gets tokens for Hadoop's file systems."};

inline const Setting kFileSystems{"foxtail.credentials.hadoopfs.uris", value_types::List(), "",
                                  Scope::kGateway, "Those besides `fs.defaultFS`."};

inline const Setting kHiveTokens{"foxtail.credentials.hive.enabled", value_types::Boolean(), "true",
                                 Scope::kGateway, "Whether it gets them for a Hive metastore."};

inline void DeclareActingSettings(SettingRegistry& registry) {
  registry.Add("Spark and Hadoop", kDoAs, kTokenInterval, kTokenRetry, kTokenTimeout,
               kFileSystemTokens, kFileSystems, kHiveTokens);
}

}  // namespace foxtail::engines::spark
