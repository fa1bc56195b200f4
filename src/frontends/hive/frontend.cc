#include "frontends/hive/frontend.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/sockets.h"
#include "base/tls/context.h"
#include "frontends/hive/connection.h"
#include "frontends/hive/settings.h"

namespace foxtail::frontends::hive {

FileDescriptor Listen(const Settings& settings) {
  const std::string own_host = kThriftBindHost.Get(settings);
  try {
    return ListenTcp({.host = own_host.empty() ? kBindHost.Get(settings) : own_host,
                      .port = static_cast<std::uint16_t>(kPort.Get(settings))});
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("{}. The address comes from {} and the port from {}",
                                          error.what(), kBindHost.key(), kPort.key()));
  }
}

std::unique_ptr<ConnectionServer> Serve(FileDescriptor listener, gateway::Gateway& gateway,
                                        security::Authenticator& authenticator, const Clock& clock,
                                        const Settings& settings) {
  const ConnectionOptions options{
      .max_call_bytes = static_cast<std::size_t>(kMaxMessageSize.Get(settings)),
      .patience = kClientTimeout.Get(settings)};
  // Half of the descriptors are left for engines and results, so that a crowd of new clients
  // cannot starve those who are in.
  const ConnectionLimits limits{
      .max_connections = std::min(static_cast<std::size_t>(kMaxConnections.Get(settings)),
                                  RaiseOpenFileLimit() / 2),
      .max_pending_bytes = 4 * options.max_call_bytes,
      .patience = options.patience,
      .opening_patience = kSilenceTimeout.Get(settings)};
  auto server = std::make_unique<ConnectionServer>(
      clock, limits, [&gateway, &authenticator, options](Stream& stream) {
        return MakeConnection(stream, gateway, authenticator, options);
      });
  server->Listen(std::move(listener), tls::Identity::From(settings));
  return server;
}

}  // namespace foxtail::frontends::hive
