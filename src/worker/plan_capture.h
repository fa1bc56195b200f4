#pragma once

#include <string>

namespace duckdb {
class ClientContext;
class LogicalOperator;
}  // namespace duckdb

namespace foxtail::worker {

// While one exists, the physical plans that `context` makes are described to its job, unless that
// is under access rules. Of a statement with several steps, the job keeps the largest.
class PlanCapture {
 public:
  explicit PlanCapture(duckdb::ClientContext& context);
  PlanCapture(const PlanCapture&) = delete;
  PlanCapture& operator=(const PlanCapture&) = delete;
  ~PlanCapture();

 private:
  duckdb::ClientContext& context_;
};

// Makes the file readers in `plan` show as reads of `table`, which DuckDB knows nothing of.
void NameFileScans(duckdb::LogicalOperator& plan, const std::string& table);

}  // namespace foxtail::worker
