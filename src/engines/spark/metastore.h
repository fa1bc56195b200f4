#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/account.h"
#include "metadata/database.h"

namespace foxtail::engines::spark {

// The Hive metastore that Spark engines share when the administrator has named none: one JVM over
// Derby, on loopback. It ends with the gateway, however that ends, and the next gateway starts it
// on the same port, where surviving engines look for it. Thread-safe.
class Metastore {
 public:
  struct Options {
    std::filesystem::path folder;  // HOME/spark, in which it makes metastore/ warehouse/ catalog/.
    std::filesystem::path log_file;
    std::filesystem::path java;
    std::string class_path;
    std::function<std::vector<std::string>()> jvm_options;  // Asked at each start of the JVM.
    bool encrypted = false;  // With a key of its own, which `database` remembers too.
    std::optional<cluster::Account> account;  // To run as, and to own its folders.
  };

  // Listens at once, so engines may connect before the JVM is ready. Starts the JVM again if it
  // dies. `database` remembers the port; if that is taken, another is chosen. Throws Error.
  Metastore(metadata::Database& database, Options options);
  // Blocks for a few seconds at most.
  ~Metastore();

  // For hive.metastore.uris.
  [[nodiscard]] const std::string& uri() const;
  // As PEM. Empty without TLS.
  [[nodiscard]] const std::string& certificate() const;
  [[nodiscard]] std::filesystem::path warehouse() const;

  // Why it cannot serve, with the end of its log, if its latest start has failed.
  [[nodiscard]] std::optional<std::string> Failure() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace foxtail::engines::spark
