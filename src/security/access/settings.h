#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::security::access {

inline const Setting kPolicyFile{
    "foxtail.access.policy.file", value_types::Text(), "", Scope::kGateway,
    "The file of [access rules](access-rules.md), which is read again when it changes. A relative "
    "path starts at `HOME/conf/`. If empty, everyone may read and change every table."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("Access rules", kPolicyFile);
}

}  // namespace foxtail::security::access
