#pragma once

#include <cstddef>
#include <memory>

#include "base/connection_server.h"
#include "gateway/gateway.h"
#include "security/authenticator.h"

namespace foxtail::frontends::hive {

struct ConnectionOptions {
  std::size_t max_call_bytes;
  Duration patience;  // For a client that does not take its reply.
};

// Speaks HiveServer2's binary protocol on `stream`. The references must outlive the handler.
[[nodiscard]] std::unique_ptr<ConnectionHandler> MakeConnection(
    Stream& stream, gateway::Gateway& gateway, security::Authenticator& authenticator,
    const ConnectionOptions& options);

}  // namespace foxtail::frontends::hive
