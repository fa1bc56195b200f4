#pragma once

#include <string>

#include "frontends/flight_sql/client_table.h"
#include "gateway/gateway.h"
#include "protocols/grpc_call.h"
#include "security/authenticator.h"

namespace foxtail::frontends::flight_sql {

// Serves Arrow Flight SQL. Arrow's library reads and writes the protocol's messages, but the server
// is ours: Arrow's cannot reload a certificate, reads a request before it knows who sends it, and
// tells of a dropped call only when asked. Thread-safe.
class Frontend {
 public:
  // The references must outlive this. Throws an Error that says what to do if it cannot listen.
  Frontend(const std::string& host, gateway::Gateway& gateway,
           security::Authenticator& authenticator, const Clock& clock,
           const Configuration& configuration);

  [[nodiscard]] const Endpoint& endpoint() const { return server_.endpoint(); }

  // Call it after each of the gateway's sweeps.
  void Sweep() { clients_.Sweep(); }

 private:
  [[nodiscard]] protocols::GrpcServer Listen(const std::string& host,
                                             security::Authenticator& authenticator);

  const Surroundings surroundings_;
  ClientTable clients_;
  protocols::GrpcServer server_;  // Last, so that its calls end first.
};

}  // namespace foxtail::frontends::flight_sql
