#pragma once

#include "frontends/spark_connect/call_sign_in.h"
#include "frontends/spark_connect/session_table.h"
#include "protocols/grpc_call.h"

namespace foxtail::frontends::spark_connect {

// Serves one call of spark.connect.SparkConnectService, to its end. Never throws.
[[nodiscard]] protocols::GrpcStatus ServeCall(protocols::GrpcServerCall& call,
                                              SessionTable& sessions, gateway::Gateway& gateway,
                                              CallSignIn& sign_in);

}  // namespace foxtail::frontends::spark_connect
