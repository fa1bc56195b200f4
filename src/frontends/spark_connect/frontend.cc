#include "frontends/spark_connect/frontend.h"

#include <fmt/format.h>

#include "base/tls/context.h"
#include "frontends/spark_connect/service.h"
#include "frontends/spark_connect/settings.h"

namespace foxtail::frontends::spark_connect {

Frontend::Frontend(const std::string& host, gateway::Gateway& gateway,
                   security::Authenticator& authenticator, const Clock& clock,
                   const Settings& settings)
    : sign_in_(authenticator, clock),
      surroundings_{
          .gateway = gateway, .clock = clock, .reattach_patience = kClientTimeout.Get(settings)},
      server_(Listen(host, settings)) {}

protocols::GrpcServer Frontend::Listen(const std::string& host, const Settings& settings) {
  try {
    return {{.host = host, .port = static_cast<std::uint16_t>(kPort.Get(settings))},
            {.message_bytes = static_cast<std::size_t>(kMaxMessageSize.Get(settings)),
             .calls = static_cast<std::size_t>(kMaxCalls.Get(settings)),
             .read_patience = kClientTimeout.Get(settings)},
            [this](protocols::GrpcServerCall& call) {
              return ServeCall(call, sessions_, surroundings_.gateway, sign_in_);
            },
            tls::Identity::From(settings)};
  } catch (const Error& error) {
    throw Error(error.kind(),
                fmt::format("{}. Choose another port for Spark Connect with {}, or set {}=false",
                            error.what(), kPort.key(), kEnabled.key()));
  }
}

}  // namespace foxtail::frontends::spark_connect
