#pragma once

#include <string>

#include "frontends/spark_connect/call_sign_in.h"
#include "frontends/spark_connect/session_table.h"
#include "gateway/gateway.h"
#include "protocols/grpc_call.h"
#include "security/authenticator.h"

namespace foxtail::frontends::spark_connect {

// Serves Spark Connect clients, by relaying each one's calls to its session in a Spark engine.
// Thread-safe.
class Frontend {
 public:
  // The references must outlive this. Throws an Error that says what to do if it cannot
  // listen.
  Frontend(const std::string& host, gateway::Gateway& gateway,
           security::Authenticator& authenticator, const Clock& clock, const Settings& settings);
  Frontend(const Frontend&) = delete;
  Frontend& operator=(const Frontend&) = delete;

  // Cancels every call. Closing the sessions is up to the gateway.
  ~Frontend() { surroundings_.stopping.request_stop(); }

  [[nodiscard]] const Endpoint& endpoint() const { return server_.endpoint(); }

  // Call it after each of the gateway's sweeps.
  void Sweep() { sessions_.Sweep(); }

 private:
  [[nodiscard]] protocols::GrpcServer Listen(const std::string& host, const Settings& settings);

  CallSignIn sign_in_;
  Surroundings surroundings_;
  SessionTable sessions_{surroundings_};
  protocols::GrpcServer server_;  // Last, so that its calls end first.
};

}  // namespace foxtail::frontends::spark_connect
