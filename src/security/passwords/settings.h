#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::security::passwords {

inline const Setting kFile{
    "foxtail.authentication.file.path", value_types::Text(), "passwords", Scope::kGateway,
    "The file of `USER:HASH` lines for `FILE`. A relative path starts at `HOME/conf`."};

inline void DeclareSettings(SettingRegistry& registry) { registry.Add("The password file", kFile); }

}  // namespace foxtail::security::passwords
