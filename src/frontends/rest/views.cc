#include "frontends/rest/views.h"

#include <nlohmann/json.hpp>

#include "base/settings/registry.h"
#include "base/sockets.h"
#include "frontends/hive/replies.h"
#include "frontends/rest/settings.h"
#include "security/redaction.h"

namespace foxtail::frontends::rest {
namespace {

using gateway::OperationState;

std::int64_t Now() { return EpochMillis(std::chrono::system_clock::now()); }

// Java's client reads an event's exception as a Throwable.
Json AsThrowable(const Json& message) {
  return message.get_ref<const std::string&>().empty() ? Json() : Json{{"message", message}};
}

std::string FailureOf(const batches::Batch& batch) {
  return batch.state == "ERROR" ? security::Redacted(batch.app_diagnostic) : "";
}

const char* NameOf(OperationState state) {
  switch (state) {
    case OperationState::kRunning:
      return "RUNNING_STATE";
    case OperationState::kFinished:
      return "FINISHED_STATE";
    case OperationState::kCancelled:
      return "CANCELED_STATE";
    case OperationState::kTimedOut:
      return "TIMEDOUT_STATE";
    case OperationState::kClosed:
      return "CLOSED_STATE";
    case OperationState::kFailed:
      break;
  }
  return "ERROR_STATE";
}

Json ProgressOf(gateway::Operation& operation, const gateway::OperationStatus& status) {
  const auto reached = operation.Progress();
  if (!reached) return nullptr;
  const hive::wire::Progress progress = hive::ToProgress(*reached, status);
  return {{"headerNames", progress.headers},           {"rows", progress.rows},
          {"progressedPercentage", progress.fraction}, {"status", "IN_PROGRESS"},
          {"footerSummary", progress.footer},          {"startTime", progress.started_millis}};
}

}  // namespace

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json ClientsSettings(const gateway::SessionSettings& settings) {
  Json shown = Json::object();
  for (const auto& [key, value] : *settings.values()) {
    const auto original = settings.defaults().find(key);
    if (original != settings.defaults().end() && original->second == value) continue;
    shown[key] = LooksSecret(key, value) ? gateway::kRedacted : value;
  }
  return shown;
}

Json BatchData(const batches::Batch& batch) {
  return {{"id", batch.id},
          {"user", batch.identity.user},
          {"batchType", batch.type},
          {"name", OrNull(batch.name)},
          {"appStartTime", batch.started},
          {"appId", OrNull(batch.app_id)},
          {"appUrl", OrNull(batch.app_url)},
          {"appState", OrNull(batch.app_state)},
          {"appDiagnostic", OrNull(security::Redacted(batch.app_diagnostic))},
          {"kyuubiInstance", batch.instance},
          {"state", batch.state},
          {"createTime", batch.created},
          {"endTime", batch.ended},
          {"batchInfo", Json::object()}};
}

Json SessionData(const gateway::SessionView& view, const std::string& instance) {
  const gateway::Session& session = *view.session;
  const gateway::EngineDescription engine = session.engine().value_or(gateway::EngineDescription());
  const std::optional<Error> failure = session.failure();
  const std::int64_t created = EpochMillis(session.opened());
  const Json conf = ClientsSettings(session.settings());
  return {{"identifier", session.handle().id.ToString()},
          {"remoteId", ""},
          {"user", session.identity().user},
          {"ipAddr", session.identity().address},
          {"conf", conf},
          {"createTime", created},
          {"duration", std::max<std::int64_t>(0, Now() - view.idle_time.count() - created)},
          {"idleTime", view.idle_time.count()},
          {"exception", failure ? security::Redacted(failure->what()) : ""},
          {"sessionType", "INTERACTIVE"},
          {"kyuubiInstance", instance},
          {"engineId", engine.id},
          {"engineName", engine.name},
          {"engineUrl", engine.info.url},
          {"sessionName", conf.value(kSessionName.key(), "")},
          {"totalOperations", view.total_operations}};
}

Json SessionData(const batches::Batch& batch) {
  return {{"identifier", batch.id},
          {"remoteId", ""},
          {"user", batch.identity.user},
          {"ipAddr", batch.identity.address},
          {"conf", Json::object()},
          {"createTime", batch.created},
          {"duration",
           std::max<std::int64_t>(0, (batch.ended > 0 ? batch.ended : Now()) - batch.created)},
          {"idleTime", 0},
          {"exception", FailureOf(batch)},
          {"sessionType", "BATCH"},
          {"kyuubiInstance", batch.instance},
          {"engineId", batch.app_id},
          {"engineName", batch.name},
          {"engineUrl", batch.app_url},
          {"sessionName", batch.name},
          {"totalOperations", 1}};
}

Json SessionEventFrom(const Json& session_data, int client_version) {
  Json event{{"sessionId", session_data["identifier"]},
             {"clientVersion", client_version},
             {"remoteSessionId", ""},
             {"clientIp", session_data["ipAddr"]},
             {"serverIp", session_data["kyuubiInstance"]},
             {"eventTime", Now()},
             {"openedTime", session_data["createTime"]},
             {"startTime", session_data["createTime"]},
             {"endTime", -1},
             {"exception", AsThrowable(session_data["exception"])}};
  for (const char* same : {"sessionType", "sessionName", "engineId", "engineName", "engineUrl",
                           "user", "conf", "totalOperations"}) {
    event[same] = session_data[same];
  }
  return event;
}

Json OperationData(const gateway::Session& session, gateway::Operation& operation,
                   const std::string& instance) {
  const gateway::OperationStatus status = operation.AwaitStatus({});
  Json metrics = Json::object();
  if (status.modified_rows) metrics["modifiedRows"] = std::to_string(*status.modified_rows);
  return {{"identifier", operation.handle().id.ToString()},
          {"remoteId", ""},
          {"statement", security::Redacted(operation.statement())},
          {"state", NameOf(status.state)},
          {"createTime", EpochMillis(status.started)},
          {"startTime", EpochMillis(status.started)},
          {"completeTime", status.completed ? EpochMillis(*status.completed) : 0},
          {"exception", status.error ? security::Redacted(status.error->what()) : ""},
          {"sessionId", session.handle().id.ToString()},
          {"sessionUser", session.identity().user},
          {"sessionType", "INTERACTIVE"},
          {"kyuubiInstance", instance},
          {"metrics", std::move(metrics)},
          {"progress", ProgressOf(operation, status)}};
}

Json OperationData(const batches::Batch& batch) {
  return {{"identifier", batch.id},
          {"remoteId", batch.app_id},
          {"statement", "BATCH_JOB_SUBMISSION"},
          {"state", batch.state + "_STATE"},
          {"createTime", batch.created},
          {"startTime", batch.started},
          {"completeTime", batch.ended},
          {"exception", FailureOf(batch)},
          {"sessionId", batch.id},
          {"sessionUser", batch.identity.user},
          {"sessionType", "BATCH"},
          {"kyuubiInstance", batch.instance},
          {"metrics", Json::object()},
          {"progress", nullptr}};
}

Json OperationEventFrom(Json operation_data) {
  Json event = std::move(operation_data);
  event["statementId"] = event["identifier"];
  event.erase("identifier");
  event["shouldRunAsync"] = true;
  event["eventTime"] = Now();
  event["exception"] = AsThrowable(event["exception"]);
  return event;
}

}  // namespace foxtail::frontends::rest
