#include "frontends/flight_sql/frontend.h"

#include <fmt/format.h>

#include "base/tls/context.h"
#include "frontends/flight_sql/service.h"
#include "frontends/flight_sql/settings.h"
#include "frontends/settings.h"

namespace foxtail::frontends::flight_sql {

Frontend::Frontend(const std::string& host, gateway::Gateway& gateway,
                   security::Authenticator& authenticator, const Clock& clock,
                   const Configuration& configuration)
    : surroundings_{.configuration = configuration,
                    .clock = clock,
                    .gateway = gateway,
                    .max_message_bytes = kMaxMessageSize.Get(configuration.gateway())},
      clients_(surroundings_, protocols::ConnectedPeers),
      server_(Listen(host, authenticator)) {}

protocols::GrpcServer Frontend::Listen(const std::string& host,
                                       security::Authenticator& authenticator) {
  const Settings& settings = surroundings_.configuration.gateway();
  try {
    return {{.host = host, .port = static_cast<std::uint16_t>(kPort.Get(settings))},
            {.message_bytes = static_cast<std::size_t>(surroundings_.max_message_bytes),
             .calls = static_cast<std::size_t>(kMaxCalls.Get(settings)),
             .read_patience = kClientTimeout.Get(settings)},
            [this, &authenticator](protocols::GrpcServerCall& call) {
              return ServeCall(call, surroundings_, clients_, authenticator);
            },
            tls::Identity::From(settings)};
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("{}. Choose another port for Flight SQL with {}, or "
                                          "leave FLIGHT_SQL out of {}",
                                          error.what(), kPort.key(), kProtocols.key()));
  }
}

}  // namespace foxtail::frontends::flight_sql
