#pragma once

#include <string>
#include <vector>

#include "base/settings/setting.h"
#include "base/sockets.h"

// `foxtail store`. Each function throws if it cannot do its work.
namespace foxtail::cli {

struct StoreOptions {
  std::string home;                   // Empty for none.
  std::vector<std::string> settings;  // KEY=VALUE
  bool ephemeral_ports = false;
  bool attached = false;
  // Its gateway has claimed the home and read the settings, and passes a listener as descriptor 3.
  // Those of TLS, which include passwords, are in the environment.
  bool of_gateway = false;
  std::string user;  // For a token.
};

// Serves until SIGTERM or SIGINT. Call it before any thread is started.
void RunStore(const StoreOptions& options);

void PrintStoreToken(const StoreOptions& options);

[[nodiscard]] FileDescriptor ListenForStore(const Settings& settings);

}  // namespace foxtail::cli
