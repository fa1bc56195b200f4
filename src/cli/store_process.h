#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/child_process.h"
#include "base/http/server.h"
#include "base/periodic.h"
#include "cli/home.h"
#include "tables/tokens.h"

namespace foxtail::cli {

// The gateway's table store: a child process, which is started again if it ends, and ends when this
// one does. The listener is held here, so the address lasts, and clients wait out a restart.
class StoreProcess {
 public:
  // Does not wait for the store to load its tables. Throws Error.
  StoreProcess(const Home& home, const Settings& settings, const Clock& clock);
  ~StoreProcess();

  [[nodiscard]] const Endpoint& bound() const { return bound_; }
  // Where engines should look for it. Under TLS, the certificate names that host.
  [[nodiscard]] const Endpoint& advertised() const { return advertised_; }
  [[nodiscard]] std::string TokenFor(const std::string& user) const { return tokens_.For(user); }
  [[nodiscard]] std::string OverseerToken() const { return tokens_.ForOverseer(); }

 private:
  void Start();
  void Watch();
  void Apologise(const std::string& cause);

  const Clock& clock_;
  const http::Guard guard_;
  const std::shared_ptr<const tls::Identity> identity_;
  const tables::Tokens tokens_;
  const FileDescriptor listener_;
  const Endpoint bound_;
  const Endpoint advertised_;
  Command command_;

  FileDescriptor lifeline_;
  std::optional<ChildProcess> child_;
  std::optional<http::Server> apology_;  // Answers while the store keeps failing to start.
  TimePoint since_;
  int early_endings_ = 0;
  std::optional<Periodic> watcher_;
};

}  // namespace foxtail::cli
