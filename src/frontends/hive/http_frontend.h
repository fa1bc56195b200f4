#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "base/http/server.h"
#include "frontends/sign_in.h"
#include "gateway/gateway.h"

namespace foxtail::frontends::hive {

// Serves HiveServer2's protocol over HTTP (`transportMode=http`), a call to each POST. A session
// outlives connections: it ends when its client closes it, or as idle. Thread-safe.
class HttpFrontend {
 public:
  // On `default_host`, unless the settings name another. Throws Error.
  [[nodiscard]] static FileDescriptor Listen(const Settings& settings,
                                             const std::string& default_host);

  // The references must outlive this. Close the gateway's sessions first, so that no call is left
  // waiting.
  HttpFrontend(FileDescriptor listener, gateway::Gateway& gateway,
               security::Authenticator& authenticator, const Clock& clock,
               const Settings& settings);

  // Call it regularly.
  void Sweep() { server_.Sweep(); }

 private:
  class Body;

  void Serve(http::Exchange& exchange);
  void Answer(http::Exchange& exchange);

  gateway::Gateway& gateway_;
  const HttpSignIn sign_in_;
  const std::vector<std::string> path_;
  const std::size_t max_call_bytes_;
  std::atomic<std::size_t> held_bytes_{0};  // Of large calls.
  http::Server server_;
};

}  // namespace foxtail::frontends::hive
