#pragma once

#include <string>
#include <vector>

namespace foxtail::cli {

struct ServeOptions {
  std::string home;                   // Empty for the default.
  std::string data;                   // Empty for none.
  std::vector<std::string> settings;  // KEY=VALUE
  bool ephemeral_ports = false;
};

// `foxtail serve`: runs the gateway until SIGTERM or SIGINT, then drains; a second signal cuts that
// short. Call it before any thread is started. Throws if the gateway cannot start.
void Serve(const ServeOptions& options);

}  // namespace foxtail::cli
