#include "gateway/reporter.h"

#include <fmt/format.h>

#include <utility>

#include "base/log.h"
#include "base/log_scope.h"
#include "gateway/settings.h"

namespace foxtail::gateway {
namespace {

std::string_view AuditedAs(OperationKind kind) {
  if (kind == OperationKind::kLaunch) return "session";
  return kind == OperationKind::kListing ? "listing" : "statement";
}

security::AuditEvent EventOf(const Session& session, OperationKind kind, std::string_view text) {
  const auto& [login, user, address] = session.identity();
  return {.kind = AuditedAs(kind),
          .frontend = session.frontend(),
          .address = address,
          .login = login,
          .user = user,
          .session = session.handle().id.ToString(),
          .text = Shortened(text, security::AuditEvent::kMaxTextBytes)};
}

}  // namespace

Reporter::Reporter(const Settings& settings, security::AuditLog& audit, Observer* observer)
    : audit_(audit), observer_(observer), recent_(kMaxRecentOperations.Get(settings)) {}

OperationOptions Reporter::Watch(OperationOptions options, const Session& session,
                                 OperationKind kind, std::string_view text) {
  options.kind = kind;
  options.origin = {session.handle().id, session.identity(), session.frontend()};
  options.on_end = [this, earlier = std::move(options.on_end)](const auto& report,
                                                               const auto& log) {
    if (earlier) earlier(report, log);
    Ended(report, log);
  };
  if (audit_.enabled()) {
    options.audit = &audit_;
    options.event = EventOf(session, kind, text);
  }
  return options;
}

void Reporter::Opened(const Session& session) {
  const auto& [login, user, address] = session.identity();
  LogInfo("Session {} opened by {} for {} from {}", session.handle().id.ToString(), login, user,
          address);
  if (observer_ != nullptr) observer_->SessionOpened(session.frontend());
}

void Reporter::Refused(const security::AuditEvent& event, const std::exception& refusal) {
  audit_.Record(event.EndedBy(refusal));
  if (observer_ != nullptr) observer_->Refused(event.kind, event.frontend, Error::From(refusal));
}

void Reporter::Refused(const Session& session, OperationKind kind, std::string_view text,
                       const std::exception& refusal) {
  Refused(EventOf(session, kind, text), refusal);
}

void Reporter::Ended(const OperationReport& report,
                     const std::shared_ptr<const OperationLog>& log) {
  if (observer_ != nullptr) observer_->OperationEnded(report);
  if (report.kind != OperationKind::kStatement && report.kind != OperationKind::kRelayed) return;
  recent_.Add({report, log});
  // Neither its text nor its error's, which may hold values: those are for the audit log.
  const LogScope scope(report.origin.session.ToString(), report.id.ToString());
  LogInfo("Operation {} of {} {} after {:.3f} s{}", scope.operation(), report.origin.identity.user,
          NameOf(report.outcome), std::chrono::duration<double>(report.engine_time).count(),
          report.error ? ", with SQLSTATE " + Printable(report.error->sql_state()) : "");
}

}  // namespace foxtail::gateway
