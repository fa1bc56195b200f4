#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>

#include "base/clock.h"
#include "frontends/spark_connect/relay.h"
#include "gateway/directory.h"

namespace foxtail::frontends::spark_connect {

// A plan that runs in an engine, and the gateway's operation that stands for it. It outlives the
// calls that stream its replies, since a client may drop one and reattach. Thread-safe.
class Execution {
 public:
  // Has the engine stop the plan, without blocking. `acknowledged` is false if the plan may still
  // be on its way there.
  using Interrupt = std::function<void(bool acknowledged)>;

  // `busy` is held for as long as the plan runs. `interrupt` is called if the operation ends first.
  Execution(gateway::OperationPtr operation, std::shared_ptr<void> busy, const Clock& clock,
            Interrupt interrupt);

  [[nodiscard]] gateway::Operation& operation() const { return *operation_; }

  // Passes on the replies of an ExecutePlan or a ReattachExecute, as fast as the client takes them.
  // `relay` must stop with the operation. Throws the operation's Error if the gateway has ended it.
  [[nodiscard]] protocols::GrpcStatus Stream(Relay& relay, protocols::GrpcServerCall& client,
                                             bool reattachable);

  // Whether enough has been streamed, since it last said so, for the engine to hear of a release.
  [[nodiscard]] bool TakeTurnToRelease();

  // Whether the engine has said how it ended.
  [[nodiscard]] bool over() const;
  // Whether it has been without a stream for `patience`.
  [[nodiscard]] bool Abandoned(Duration patience) const;

 private:
  class Attached;

  void Note(ReplyKind reply, std::size_t bytes);
  void NoteFailure(const protocols::GrpcStatus& status);
  void Complete();
  void OnStop();

  const gateway::OperationPtr operation_;
  const Clock& clock_;
  const Interrupt interrupt_;

  mutable std::mutex mutex_;  // Never held while the operation is ended.
  std::shared_ptr<void> busy_;
  int streams_ = 0;
  std::size_t bytes_since_release_ = 0;
  TimePoint detached_at_;
  bool acknowledged_ = false;
  bool has_rows_ = false;
  bool over_ = false;

  const std::stop_callback<std::function<void()>> on_stop_;  // Last, since it may run at once.
};

// Throws the Error with which the gateway has ended `operation`, if it has.
void ThrowIfEnded(gateway::Operation& operation);

// What an operation ends with, when the engine has answered its call with `status`.
[[nodiscard]] Error FailureOf(const protocols::GrpcStatus& status);

}  // namespace foxtail::frontends::spark_connect
