#pragma once

#include "frontends/spark_connect/session_table.h"
#include "protocols/grpc_call.h"
#include "security/authenticator.h"

namespace foxtail::frontends::spark_connect {

// Serves one call of spark.connect.SparkConnectService, to its end. Never throws.
[[nodiscard]] protocols::GrpcStatus ServeCall(protocols::GrpcServerCall& call,
                                              SessionTable& sessions, gateway::Gateway& gateway,
                                              security::Authenticator& authenticator);

}  // namespace foxtail::frontends::spark_connect
