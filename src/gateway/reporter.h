#pragma once

#include <exception>
#include <string_view>

#include "gateway/observer.h"
#include "gateway/operation.h"
#include "gateway/recent_operations.h"
#include "gateway/session.h"
#include "security/audit.h"

namespace foxtail::gateway {

// Tells of a gateway's work: to the audit log, the process's log, the observer and the list of
// recent operations. Thread-safe.
class Reporter {
 public:
  // `audit` and `observer`, which may be null, must outlive this; and this, every open operation.
  Reporter(const Settings& settings, security::AuditLog& audit, Observer* observer);

  // Has the operation's end reported. `text` is what the audit log calls it.
  [[nodiscard]] OperationOptions Watch(OperationOptions options, const Session& session,
                                       OperationKind kind, std::string_view text);

  void Opened(const Session& session);
  void Refused(const security::AuditEvent& event, const std::exception& refusal);
  void Refused(const Session& session, OperationKind kind, std::string_view text,
               const std::exception& refusal);

  [[nodiscard]] const RecentOperations& recent() const { return recent_; }

 private:
  void Ended(const OperationReport& report, const std::shared_ptr<const OperationLog>& log);

  security::AuditLog& audit_;
  Observer* const observer_;
  RecentOperations recent_;
};

}  // namespace foxtail::gateway
