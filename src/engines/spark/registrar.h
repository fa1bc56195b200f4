#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/clock.h"
#include "base/tls/context.h"
#include "protocols/grpc_call.h"

namespace foxtail::engines::spark {

// Where a new engine says how it is reached. Thread-safe.
//
// Under TLS the registrar has a key of its own, and an engine is launched with its certificate. The
// engine first calls foxtail.Gateway/Identity, for a key that is made for it and kept nowhere else.
// That key's certificate is added to the registration, and is all that a Link then trusts.
class Registrar {
 public:
  // The name in each of those certificates.
  static constexpr const char* kServerName = "foxtail.invalid";

  // Admits one registration, while it lives. Must not outlive the registrar.
  class Ticket {
   public:
    // With no gateway, the engine is to wait `orphan_time` for one; none means for ever.
    Ticket(Registrar& registrar, std::optional<Duration> orphan_time);
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket();

    [[nodiscard]] const std::string& token() const { return token_; }
    // The engine's message, if it comes within `patience`.
    [[nodiscard]] std::optional<std::string> Await(Duration patience);

   private:
    friend Registrar;

    Registrar& registrar_;
    const std::string token_;
    const std::optional<Duration> orphan_time_;
    std::string certificate_;
    std::optional<std::string> registration_;
  };

  // Listens on a free port. Throws Error.
  Registrar(const std::string& host, bool encrypted);

  [[nodiscard]] const Endpoint& endpoint() const { return server_.endpoint(); }
  // As PEM. Empty without TLS.
  [[nodiscard]] const std::string& certificate() const { return own_.chain; }

 private:
  protocols::GrpcStatus Serve(protocols::GrpcServerCall& call);
  // These give the reply, or none if no ticket allows the call.
  [[nodiscard]] std::optional<std::string> Identify(const std::string& message);
  [[nodiscard]] std::optional<std::string> Register(const std::string& message);

  const tls::KeyPair own_;
  std::mutex mutex_;
  std::condition_variable registered_;
  std::map<std::string, Ticket*> tickets_;
  protocols::GrpcServer server_;
};

}  // namespace foxtail::engines::spark
