#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/file_descriptor.h"
#include "base/settings/configuration.h"
#include "base/sockets.h"

namespace foxtail::cli {

// Sets each KEY=VALUE of --conf. Throws Error.
void ApplyOverrides(const std::vector<std::string>& overrides, Configuration& configuration);

// The folder that holds a gateway's settings, tables and logs; docs/running.md has its layout.
// Failures throw Error.
class Home {
 public:
  // Touches nothing yet. An empty `folder` means ~/.foxtail.
  explicit Home(const std::filesystem::path& folder);
  Home(const Home&) = delete;
  Home& operator=(const Home&) = delete;
  // If it was claimed, withdraws the endpoints.
  ~Home();

  // Reads conf/kyuubi-defaults.conf, conf/foxtail.conf and then `overrides`, each KEY=VALUE. The
  // relative path of a keytab or of a file for TLS starts at conf/.
  void LoadSettings(const std::vector<std::string>& overrides, Configuration& configuration) const;

  // Creates the folders, keeps other gateways and stores out, and clears what a killed one left
  // behind.
  void Claim();

  // Tells scripts where the gateway listens, and so that it is ready.
  void PublishEndpoints(const std::map<std::string, Endpoint>& by_protocol,
                        bool encrypted = false) const;

  // Canonical.
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] std::filesystem::path conf() const { return root_ / "conf"; }
  [[nodiscard]] std::filesystem::path warehouse() const;
  [[nodiscard]] std::filesystem::path store() const;
  [[nodiscard]] std::filesystem::path batches() const;
  [[nodiscard]] std::filesystem::path scratch() const;
  [[nodiscard]] std::filesystem::path logs() const;

 private:
  std::filesystem::path root_;
  FileDescriptor lock_;
};

}  // namespace foxtail::cli
