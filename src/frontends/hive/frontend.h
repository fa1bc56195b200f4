#pragma once

#include <memory>

#include "base/connection_server.h"
#include "base/settings/setting.h"
#include "gateway/gateway.h"
#include "security/authenticator.h"

namespace foxtail::frontends::hive {

// Binds the port that the settings name. Throws an Error that says how to choose another.
[[nodiscard]] FileDescriptor Listen(const Settings& settings);

// Serves HiveServer2 clients from `listener` until the result is destroyed, which the
// references must outlive. Close the gateway's sessions first, so that no call is left waiting.
[[nodiscard]] std::unique_ptr<ConnectionServer> Serve(FileDescriptor listener,
                                                      gateway::Gateway& gateway,
                                                      security::Authenticator& authenticator,
                                                      const Clock& clock, const Settings& settings);

}  // namespace foxtail::frontends::hive
