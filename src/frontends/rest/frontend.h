#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/file_descriptor.h"
#include "base/settings/configuration.h"
#include "batches/service.h"
#include "gateway/gateway.h"
#include "security/authenticator.h"

namespace foxtail::monitoring {
class Monitor;
}  // namespace foxtail::monitoring

namespace foxtail::frontends::rest {

// What the API serves. All must outlive the frontend.
struct Surroundings {
  Configuration& configuration;
  const Clock& clock;
  gateway::Gateway& gateway;
  security::Authenticator& authenticator;
  batches::Service& batches;
  metadata::Membership& membership;
  gateway::Gateway::StoreAccessOf store_access;
  std::function<void(Configuration&)> read_settings;  // As at start-up, into a new configuration.
  std::filesystem::path scratch;                      // For uploads as they arrive.
  std::string system_user;
  const monitoring::Monitor& monitor;
  std::vector<std::string> engine_types;  // That it can launch.
  std::filesystem::path engine_logs;
  std::string store_overseer_token;  // As in tables::Tokens.
};

// On `default_host`, unless the settings name another. Throws Error.
[[nodiscard]] FileDescriptor Listen(const Settings& settings, const std::string& default_host);

// Serves the REST API, as openapi.yaml describes it, the web console, the metrics and the probes,
// until it is destroyed. Close the gateway's sessions first, or that waits for requests that wait
// for them.
class Frontend {
 public:
  Frontend(FileDescriptor listener, Surroundings surroundings);
  ~Frontend();

  // Call it a few times a second.
  void Sweep();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace foxtail::frontends::rest
