#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::frontends::flight_sql {

inline const Setting kBindHost{"foxtail.frontend.flight.sql.bind.host", value_types::Text(), "",
                               Scope::kGateway,
                               "The address to listen on. Empty: `foxtail.frontend.bind.host`."};

inline const Setting kPort{"foxtail.frontend.flight.sql.bind.port",
                           value_types::Integer(0, UINT16_MAX), "10299", Scope::kGateway,
                           "The port to listen on. 0: a free one."};

inline const Setting kMaxMessageSize{
    "foxtail.frontend.flight.sql.max.message.size", value_types::Size(1024), "64MB",
    Scope::kGateway, "One request, and all the parameters that are sent for one statement."};

inline const Setting kMaxCalls{
    "foxtail.frontend.flight.sql.max.calls", value_types::Integer(1), "2000", Scope::kGateway,
    "Calls in progress, of all clients. Each holds a thread, and a running query is one call."};

inline const Setting kClientTimeout{
    "foxtail.frontend.flight.sql.client.timeout", value_types::TimeSpan(), "PT5M", Scope::kGateway,
    "How long a client may take to send a request it has begun, to poll again, or to start reading "
    "a result. Then the call or the query is stopped. 0: no limit."};

inline const Setting kAbandonedTimeout{
    "foxtail.frontend.flight.sql.abandoned.timeout", value_types::TimeSpan(), "PT30S",
    Scope::kGateway,
    "A session closes this long after its last call, if its client has lost its connection or "
    "does not keep the session's token. 0: never."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("Flight SQL", kBindHost, kPort, kMaxMessageSize, kMaxCalls, kClientTimeout,
               kAbandonedTimeout);
}

}  // namespace foxtail::frontends::flight_sql
