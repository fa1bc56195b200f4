#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::gateway::history {

inline const Setting kEnabled{
    "foxtail.history.enabled", value_types::Boolean(), "true", Scope::kGateway,
    "Whether what statements cost is recorded, and heavy ones are moved."};

inline const Setting kHeavyTime{
    "foxtail.history.heavy.time", value_types::TimeSpan(), "PT10M", Scope::kGateway,
    "A run is heavy if its engine spends this long on it. 0: never for its time."};

inline const Setting kHeavyMemory{
    "foxtail.history.heavy.memory", value_types::Size(), "2GB", Scope::kGateway,
    "A run is heavy if it takes this much memory. Keep it well below an engine's limit. 0: never "
    "for its memory, unless it runs out."};

inline const Setting kHeavyBytesRead{
    "foxtail.history.heavy.bytes.read", value_types::Size(), "100GB", Scope::kGateway,
    "A run is heavy if it reads this much. 0: never for what it reads."};

inline const Setting kLightRuns{
    "foxtail.history.light.runs", value_types::Integer(1), "3", Scope::kGateway,
    "A heavy statement returns to its shared engine after this many light runs in a row."};

inline const Setting kMaxRecords{
    "foxtail.history.max.records", value_types::Integer(1, 1'000'000), "10000", Scope::kGateway,
    "Records kept, one for each fingerprint and user. The oldest light ones go first."};

inline const Setting kRetention{"foxtail.history.retention", value_types::TimeSpan(), "P45D",
                                Scope::kGateway,
                                "A record is dropped this long after its last run. 0: never."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("The history of statements", kEnabled, kHeavyTime, kHeavyMemory, kHeavyBytesRead,
               kLightRuns, kMaxRecords, kRetention);
}

}  // namespace foxtail::gateway::history
