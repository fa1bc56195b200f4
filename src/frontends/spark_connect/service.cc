#include "frontends/spark_connect/service.h"

#include <utility>

#include "base/log.h"
#include "frontends/spark_connect/config_call.h"
#include "frontends/spark_connect/plan_notes.h"
#include "frontends/spark_connect/statuses.h"

namespace foxtail::frontends::spark_connect {
namespace {

using protocols::GrpcServerCall;
using protocols::GrpcStatus;

// An operation that lasts as long as one call.
class CallOperation {
 public:
  CallOperation(gateway::Gateway& gateway, const ClientSession& client, Method method)
      : gateway_(gateway), operation_(client.BeginOperation(method)) {}
  CallOperation(const CallOperation&) = delete;
  CallOperation& operator=(const CallOperation&) = delete;
  ~CallOperation() { gateway_.CloseOperation(operation_->handle().id); }

  [[nodiscard]] gateway::Operation& get() const { return *operation_; }

 private:
  gateway::Gateway& gateway_;
  const gateway::OperationPtr operation_;
};

// A call whose session has been found.
struct SessionCall {
  GrpcServerCall& call;
  gateway::Gateway& gateway;
  ClientSession& client;
  const std::shared_ptr<void>& busy;
  const Method method;
  const Envelope& envelope;
  std::string request;  // The first. Only AddArtifacts has more.

  GrpcStatus Serve() {
    switch (method) {
      case Method::kExecutePlan:
        return Execute();
      case Method::kReattachExecute:
        return Reattach();
      case Method::kReleaseExecute:
        return ReleaseExecute();
      case Method::kAnalyzePlan:
      case Method::kAddArtifacts:
        return Reply(AskAsOperation());
      case Method::kConfig:
        return Reply(AnswerConfig(client, request, call.stop_token()));
      default:
        return Reply(Ask());
    }
  }

  Answer Ask() { return client.Ask(method, std::move(request), call.stop_token()); }

  GrpcStatus Reply(Answer answer) {
    if (answer.status.ok()) call.WriteLast(std::move(answer.reply));
    return std::move(answer.status);
  }

  Answer AskAsOperation() {
    const CallOperation operation(gateway, client, method);
    Relay relay = client.StartRelay(method, call.stop_token(), operation.get().stop_token());
    const bool streams = method == Method::kAddArtifacts;
    relay.Send(std::move(request), !streams);
    if (streams) SendTheRest(relay, operation.get());
    Answer answer = relay.AwaitAnswer();
    if (answer.status.ok()) {
      operation.get().Run([](engines::Call&) { return engines::Result(); });
    } else {
      ThrowIfEnded(operation.get());
      operation.get().Fail(FailureOf(answer.status));
    }
    return answer;
  }

  void SendTheRest(Relay& relay, gateway::Operation& operation) {
    while (true) {
      operation.SetPaused(true);
      std::optional<std::string> next = call.Read();
      operation.SetPaused(false);
      ThrowIfEnded(operation);
      if (!next) break;
      relay.Send(std::move(*next), false);
    }
    relay.EndRequests();
  }

  GrpcStatus Execute() {
    std::string id = envelope.operation_id;
    if (id.empty()) {
      id = Uuid::Random().ToString();  // Without one, the gateway could not interrupt it.
      request += OperationIdField(id);
    }
    const auto execution = client.BeginExecution(id, busy);
    execution->operation().Describe(DescribePlan(request));
    if (envelope.reattachable) return Stream(*execution, true);
    try {
      GrpcStatus status = Stream(*execution, false);
      client.CloseExecution(id);
      return status;
    } catch (const Error&) {
      client.CloseExecution(id);
      throw;
    }
  }

  GrpcStatus Stream(Execution& execution, bool reattachable) {
    Relay relay = client.StartRelay(method, call.stop_token(), execution.operation().stop_token());
    relay.Send(std::move(request), true);
    return execution.Stream(relay, call, reattachable);
  }

  GrpcStatus Reattach() {
    const auto execution = client.FindExecution(envelope.operation_id);
    if (execution && !execution->over()) return Stream(*execution, true);
    // Nothing runs, but the engine may have replies that the client missed.
    Relay relay = client.StartRelay(method, call.stop_token());
    relay.Send(std::move(request), true);
    while (auto reply = relay.Read()) {
      if (!IsNote(*reply)) call.Write(std::move(*reply));
    }
    return relay.Finish();
  }

  GrpcStatus ReleaseExecute() {
    if (!envelope.releases_all) {
      // PySpark releases each reply as it gets it, and each release covers the earlier ones. These
      // calls outnumber all others, so only a few are passed on.
      const auto execution = client.FindExecution(envelope.operation_id);
      if (execution && execution->TakeTurnToRelease()) return Reply(Ask());
      return Reply({.reply = ReleaseReply(envelope.session_id)});
    }
    Answer answer = Ask();
    client.CloseExecution(envelope.operation_id);
    return Reply(std::move(answer));
  }
};

GrpcStatus Serve(GrpcServerCall& call, const std::string& login, SessionTable& sessions,
                 gateway::Gateway& gateway) {
  const Method method = MethodAt(call.method());
  std::optional<std::string> request = call.Read();
  if (!request) throw Error(ErrorKind::kInvalidInput, "The call has no request");
  Envelope envelope = ReadEnvelope(method, *request);
  // PySpark fills `user_id` in by itself, with the name of its own account.
  if (!login.empty()) envelope.user = login;
  if (method == Method::kReleaseSession) {
    sessions.Release(envelope);
    call.WriteLast(ReleaseReply(envelope.session_id));
    return {};
  }
  const SessionTable::Visit visit(sessions, method, envelope, call);
  return SessionCall{.call = call,
                     .gateway = gateway,
                     .client = visit.session(),
                     .busy = visit.busy(),
                     .method = method,
                     .envelope = envelope,
                     .request = std::move(*request)}
      .Serve();
}

}  // namespace

GrpcStatus ServeCall(GrpcServerCall& call, SessionTable& sessions, gateway::Gateway& gateway,
                     CallSignIn& sign_in) {
  std::string login;
  try {
    login = sign_in.LoginOf(call);
    return Serve(call, login, sessions, gateway);
  } catch (const security::Unauthenticated& refusal) {
    return {.code = protocols::GrpcCode::kUnauthenticated,
            .message = Printable(refusal.what(), 1000)};
  } catch (const std::exception& thrown) {
    const Error error = Error::From(thrown);
    if (error.kind() == ErrorKind::kInvalidHandle) {
      const security::AuditEvent event{.kind = "request",
                                       .frontend = kFrontend,
                                       .address = call.peer_address(),
                                       .login = login,
                                       .text = call.method()};
      gateway.authority().audit().Record(event.EndedBy(error));
    }
    if (error.kind() == ErrorKind::kInternal) {
      LogError("{} failed: {}", Printable(call.method()), Printable(error.what(), 1000));
    }
    return StatusOf(error);
  }
}

}  // namespace foxtail::frontends::spark_connect
