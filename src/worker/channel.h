#pragma once

#include <memory>

#include "base/connection_server.h"
#include "worker/engine.h"

namespace foxtail::worker {

// Serves the calls of embedded.thrift on `socket`. `engine` must outlive the handler. If the engine
// can serve nothing more after a call, the process ends once the reply has been sent.
[[nodiscard]] std::unique_ptr<ConnectionHandler> MakeChannel(Engine& engine, int socket);

}  // namespace foxtail::worker
