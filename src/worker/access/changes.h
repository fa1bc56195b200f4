#pragma once

namespace duckdb {
class ClientContext;
class LogicalOperator;
}  // namespace duckdb

namespace foxtail::worker {

// Whether the bound operator writes rows or changes the catalog in a way that rules can allow. If
// so, notes its target for the audit log, and throws Error unless the user's rules allow it.
[[nodiscard]] bool CheckChange(duckdb::ClientContext& context, duckdb::LogicalOperator& op);

}  // namespace foxtail::worker
