#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::frontends::rest {

inline const Setting kBindHost{"foxtail.frontend.rest.bind.host", value_types::Text(), "",
                               Scope::kGateway,
                               "If set, the address to listen on instead of the gateway's."};

inline const Setting kPort{"foxtail.frontend.rest.bind.port", value_types::Integer(0, UINT16_MAX),
                           "10099", Scope::kGateway, "The port to listen on. 0: a free one."};

inline const Setting kMaxConnections{"foxtail.frontend.rest.max.connections",
                                     value_types::Integer(1), "4096", Scope::kGateway,
                                     "Open connections. One that is idle for a minute is closed."};

inline const Setting kAdministrators{"foxtail.server.administrators", value_types::List(), "",
                                     Scope::kGateway,
                                     "Users who may see and end what is others'. Without "
                                     "authentication, the account that the gateway "
                                     "runs as is one too."};

inline const Setting kSessionName{"foxtail.session.name", value_types::Text(), "", Scope::kSession,
                                  "What the REST API and the console call a session."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("The REST API", kBindHost, kPort, kMaxConnections, kAdministrators, kSessionName);
}

}  // namespace foxtail::frontends::rest
