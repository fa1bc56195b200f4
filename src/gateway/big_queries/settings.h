#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::gateway::big_queries {

inline const Setting kBigQuery{
    "foxtail.isolation.big.query", value_types::Boolean(), "false", Scope::kSession,
    "Runs the work on an engine of its own: the whole session if it is set when connecting, and "
    "otherwise each statement that can be moved."};

inline const Setting kByHistory{
    "foxtail.isolation.by.history", value_types::Boolean(), "true", Scope::kUser,
    "Whether a statement whose history is heavy is moved to an engine of its own."};

inline const Setting kLinger{
    "foxtail.isolation.engine.linger", value_types::TimeSpan(), "PT1M", Scope::kUser,
    "How long the engine of a moved statement waits for the same user's next one."};

inline const Setting kMaxMoved{
    "foxtail.server.limit.moved.statements", value_types::Integer(1), "8", Scope::kGateway,
    "Moved statements that may run at once, each on its own engine. Others wait in order."};

inline const Setting kMaxMovedPerUser{"foxtail.server.limit.moved.statements.per.user",
                                      value_types::Integer(1), "4", Scope::kGateway,
                                      "The same, for those of one user."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("Big queries", kBigQuery, kByHistory, kLinger, kMaxMoved, kMaxMovedPerUser);
}

}  // namespace foxtail::gateway::big_queries
