#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "base/thread_pool.h"
#include "frontends/spark_connect/execution.h"
#include "frontends/spark_connect/relay.h"
#include "gateway/gateway.h"

namespace foxtail::frontends::spark_connect {

inline constexpr const char* kFrontend = "spark_connect";  // In the audit log.

// What the sessions of one frontend share. It must outlive them.
struct Surroundings {
  gateway::Gateway& gateway;
  const Clock& clock;
  Duration reattach_patience;
  std::stop_source stopping;  // Ends the background tasks.
  ThreadPool background;
};

// A gateway session under the id that its client chose, with its executions. Thread-safe.
class ClientSession : public std::enable_shared_from_this<ClientSession> {
 public:
  ClientSession(Surroundings& surroundings, std::string id, gateway::SessionPtr session);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] gateway::Session& session() const { return *session_; }

  // Waits for the engine, and throws as Session::Attach() does. Counts as use of the session. The
  // engine counts as busy while the result is held.
  [[nodiscard]] std::shared_ptr<void> AwaitEngine(const std::stop_token& stop);

  // These follow AwaitEngine(). They throw Error if the session has been closed since.
  [[nodiscard]] Relay StartRelay(Method method, const std::stop_token& stop,
                                 const std::stop_token& other_stop = {}) const;
  [[nodiscard]] Answer Ask(Method method, std::string request, const std::stop_token& stop) const;
  // An operation that stands for a call to the engine. Throws Error at a limit.
  [[nodiscard]] gateway::OperationPtr BeginOperation(Method method) const;

  // The execution of this id that is not over, or else a new one. Throws Error at a limit.
  [[nodiscard]] std::shared_ptr<Execution> BeginExecution(const std::string& operation_id,
                                                          std::shared_ptr<void> busy);
  // Null if there is none.
  [[nodiscard]] std::shared_ptr<Execution> FindExecution(const std::string& operation_id) const;
  // Interrupts it, unless it is over.
  void CloseExecution(const std::string& operation_id);
  // Closes those that are abandoned, and forgets those that the gateway has closed.
  void SweepExecutions();

 private:
  void Interrupt(const std::string& operation_id, bool acknowledged) const;

  Surroundings& surroundings_;
  const std::string id_;
  const gateway::SessionPtr session_;
  const Addressee addressee_;

  mutable std::mutex engine_mutex_;
  // Weak, so that a call in progress does not keep a closed session open in its engine.
  std::weak_ptr<engines::EngineSession> engine_;
  gateway::Venue venue_;

  mutable std::mutex executions_mutex_;  // Comes before the gateway's locks.
  std::map<std::string, std::shared_ptr<Execution>> executions_;
};

}  // namespace foxtail::frontends::spark_connect
