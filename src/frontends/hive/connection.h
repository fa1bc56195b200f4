#pragma once

#include <cstddef>
#include <memory>

#include "base/connection_server.h"
#include "gateway/gateway.h"

namespace foxtail::frontends::hive {

struct ConnectionOptions {
  std::size_t max_call_bytes;
  Duration patience;  // For a client that does not take its reply.
};

// Speaks HiveServer2's binary protocol on `socket`. `gateway` must outlive the handler.
[[nodiscard]] std::unique_ptr<ConnectionHandler> MakeConnection(int socket,
                                                                gateway::Gateway& gateway,
                                                                const ConnectionOptions& options);

}  // namespace foxtail::frontends::hive
