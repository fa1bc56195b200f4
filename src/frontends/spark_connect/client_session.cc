#include "frontends/spark_connect/client_session.h"

#include <condition_variable>
#include <utility>

#include "base/log.h"
#include "frontends/spark_connect/statuses.h"

namespace foxtail::frontends::spark_connect {
namespace {

// False if it was cut short.
bool Pause(Duration time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace

ClientSession::ClientSession(Surroundings& surroundings, std::string id,
                             gateway::SessionPtr session)
    : surroundings_(surroundings),
      id_(std::move(id)),
      session_(std::move(session)),
      addressee_(id_, session_->identity().user) {}

std::shared_ptr<void> ClientSession::AwaitEngine(const std::stop_token& stop) {
  // The session was found under its login.
  std::ignore = surroundings_.gateway.FindSession(session_->handle(),
                                                  [](const std::string&) { return true; });
  const gateway::Session::Attachment attachment = session_->Attach(stop);
  const std::scoped_lock lock(engine_mutex_);
  engine_ = attachment.session;
  venue_ = attachment.venue;
  return attachment.busy;
}

Relay ClientSession::StartRelay(Method method, const std::stop_token& stop,
                                const std::stop_token& other_stop) const {
  std::unique_lock lock(engine_mutex_);
  const auto engine = engine_.lock();
  lock.unlock();
  if (!engine) throw SessionClosed(id_, session_->why_closed().value_or("it has no engine"));
  return {*engine, addressee_, method, stop, other_stop};
}

Answer ClientSession::Ask(Method method, std::string request, const std::stop_token& stop) const {
  Relay relay = StartRelay(method, stop);
  relay.Send(std::move(request), true);
  return relay.AwaitAnswer();
}

gateway::OperationPtr ClientSession::BeginOperation(Method method) const {
  gateway::OperationPtr operation = surroundings_.gateway.BeginRelayed(*session_, NameOf(method));
  const std::scoped_lock lock(engine_mutex_);
  operation->NoteVenue(venue_);
  return operation;
}

std::shared_ptr<Execution> ClientSession::BeginExecution(const std::string& operation_id,
                                                         std::shared_ptr<void> busy) {
  const std::scoped_lock lock(executions_mutex_);
  if (const auto found = executions_.find(operation_id); found != executions_.end()) {
    if (!found->second->over()) return found->second;
    surroundings_.gateway.CloseOperation(found->second->operation().handle().id);
  }
  auto interrupt = [weak = weak_from_this(), operation_id](bool acknowledged) {
    const auto self = weak.lock();
    if (!self) return;
    self->surroundings_.background.Post(
        [self, operation_id, acknowledged] { self->Interrupt(operation_id, acknowledged); });
  };
  auto execution =
      std::make_shared<Execution>(BeginOperation(Method::kExecutePlan), std::move(busy),
                                  surroundings_.clock, std::move(interrupt));
  executions_[operation_id] = execution;
  return execution;
}

std::shared_ptr<Execution> ClientSession::FindExecution(const std::string& operation_id) const {
  const std::scoped_lock lock(executions_mutex_);
  const auto found = executions_.find(operation_id);
  return found == executions_.end() ? nullptr : found->second;
}

void ClientSession::CloseExecution(const std::string& operation_id) {
  const std::scoped_lock lock(executions_mutex_);
  const auto entry = executions_.extract(operation_id);
  if (entry) surroundings_.gateway.CloseOperation(entry.mapped()->operation().handle().id);
}

void ClientSession::SweepExecutions() {
  const std::scoped_lock lock(executions_mutex_);
  std::erase_if(executions_, [this](const auto& entry) {
    const gateway::Operation& operation = entry.second->operation();
    if (entry.second->Abandoned(surroundings_.reattach_patience)) {
      surroundings_.gateway.CloseOperation(operation.handle().id);
    }
    return operation.closed();
  });
}

void ClientSession::Interrupt(const std::string& operation_id, bool acknowledged) const {
  // An interrupt that overtakes its plan finds nothing to stop.
  constexpr int kTries = 20;
  constexpr Duration kBetweenTries{500};
  const std::stop_token stop = surroundings_.stopping.get_token();
  try {
    for (int tries = 0; tries < kTries && !session_->why_closed(); ++tries) {
      const Answer answer = Ask(Method::kInterrupt, InterruptRequest(operation_id), stop);
      if (answer.status.ok() && (acknowledged || InterruptedAny(answer.reply))) return;
      if (!Pause(kBetweenTries, stop)) return;
    }
  } catch (const Error& error) {
    // Closing a session stops all that it runs.
    if (session_->why_closed()) return;
    LogWarning("Cannot interrupt operation {}: {}", operation_id, error.what());
  }
}

}  // namespace foxtail::frontends::spark_connect
