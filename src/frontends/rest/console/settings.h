#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::frontends::rest::console {

inline const Setting kEnabled{
    "foxtail.frontend.rest.console.enabled", value_types::Boolean(), "true", Scope::kGateway,
    "Whether the REST port serves the web console at `/ui`, with its routes and its cookie."};

inline const Setting kLoginTimeout{
    "foxtail.frontend.rest.console.login.timeout", value_types::TimeSpan(), "PT12H",
    Scope::kGateway,
    "How long a sign-in to the console lasts, or until its token expires. At least a second."};

inline const Setting kSessionIdleTimeout{
    "foxtail.frontend.rest.console.session.idle.timeout", value_types::TimeSpan(), "PT15M",
    Scope::kGateway,
    "The editor's session closes this long after its page was last heard from. 0: as any other."};

inline const Setting kFolder{
    "foxtail.frontend.rest.console.folder", value_types::Text(), "", Scope::kGateway,
    "For work on the console: a folder with Vite's output, to serve instead of the built-in copy."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("The web console", kEnabled, kLoginTimeout, kSessionIdleTimeout, kFolder);
}

}  // namespace foxtail::frontends::rest::console
