#pragma once

#include "frontends/flight_sql/client_table.h"
#include "protocols/grpc_call.h"
#include "security/authenticator.h"

namespace foxtail::frontends::flight_sql {

// Serves one call of Flight's service. Every failure becomes the status.
[[nodiscard]] protocols::GrpcStatus ServeCall(protocols::GrpcServerCall& call,
                                              const Surroundings& surroundings,
                                              ClientTable& clients,
                                              security::Authenticator& authenticator);

}  // namespace foxtail::frontends::flight_sql
