#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "base/stream.h"
#include "base/thread_pool.h"
#include "base/tls/context.h"
#include "engines/embedded/engine_process.h"
#include "engines/engine.h"

// How one gateway's sessions reach another's embedded engine. For each channel the borrower
// connects to the owner and sends the engine's secret; the owner hands the connection to the
// engine, answers with one byte, and has no more to do with it.
//
// Under TLS the owner relays the connection instead, since the engine holds no key. The key is the
// lender's own, and its certificate comes with the secret, through the gateways' database.
namespace foxtail::engines::embedded {

// Thread-safe.
class Lender {
 public:
  // Listens on a free port. Throws Error.
  Lender(const std::string& host, bool encrypted);

  // Returns the contact for BorrowEngine(), which serves for as long as the process does.
  [[nodiscard]] std::string Offer(const std::shared_ptr<EngineProcess>& process,
                                  const std::string& duckdb_version);

 private:
  void Accept(const std::stop_token& stop);
  // The engine whose secret the borrower sends, if there is one.
  [[nodiscard]] std::shared_ptr<EngineProcess> Admit(Stream& borrower);
  void Serve(Stream& borrower, const std::stop_token& stop);

  const FileDescriptor listener_;
  const std::shared_ptr<const tls::Identity> identity_;  // Null without TLS.
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<EngineProcess>> by_secret_;
  std::atomic<int> handshakes_{0};
  std::atomic<int> relays_{0};
  ThreadPool threads_;
  std::jthread acceptor_;
};

// As Launcher::Borrow(). Both gateways must have TLS, or neither.
[[nodiscard]] std::shared_ptr<Engine> BorrowEngine(const std::string& contact, bool encrypted,
                                                   const std::stop_token& stop);

}  // namespace foxtail::engines::embedded
