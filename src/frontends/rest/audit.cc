#include "frontends/rest/audit.h"

#include "frontends/rest/console/cookie.h"

namespace foxtail::frontends::rest {
namespace {

// Empty for a request that is recorded only if it is refused.
std::string_view KindOf(Request& request) {
  const std::string& method = request.exchange().request().head().method;
  const std::vector<std::string>& path = request.path();
  if (request.caller().through_peer) return "";  // The first gateway has it.
  if (path[2] == "admin" || path.back() == "reassign") return "admin";
  if (method == "GET") return "";
  if (path[2] == "batches") return "batch";
  if (path[2] == "tables") return "statement";
  return request.event().kind;
}

bool IsUnrecordedRefusal(const Request& request, const std::exception& failure) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&failure)) return refusal->status() == 403;
  const ErrorKind kind = Error::From(failure).kind();
  const std::vector<std::string>& path = request.path();
  // The authenticator records a sign-in, and the gateway what it refuses.
  const std::string& area = path[2] == "console" ? path[3] : path[2];
  const bool is_recorded = area == "login" || area == "sessions" || area == "operations";
  return kind == ErrorKind::kInvalidHandle || (kind == ErrorKind::kDenied && !is_recorded);
}

}  // namespace

void Audit(security::AuditLog& log, Request& request, const std::exception* failure) {
  if (!log.enabled()) return;
  security::AuditEvent& event = request.event();
  event.kind = KindOf(request);
  if (event.kind.empty()) {
    if (failure == nullptr || !IsUnrecordedRefusal(request, *failure)) return;
    event.kind = "request";
  }
  const http::Head& head = request.exchange().request().head();
  event.frontend =
      console::IsFromConsole(request.exchange().request()) ? console::kFrontend : "rest";
  event.address = request.caller().address;
  event.login = request.caller().login;
  event.text = head.method + ' ' + head.target + (event.text.empty() ? "" : ' ' + event.text);
  if (failure == nullptr) return log.Record(event);
  security::AuditEvent ended = event.EndedBy(*failure);
  if (event.kind == "request") ended.outcome = "refused";
  log.Record(ended);
}

}  // namespace foxtail::frontends::rest
