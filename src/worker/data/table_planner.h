#pragma once

#include <memory>

#include "worker/data/cache_folder.h"
#include "worker/data/data_folder.h"
#include "worker/data/scan_builder.h"
#include "worker/data/table_files.h"

namespace foxtail::worker {

// Plans the scans of one table as its files change, and reads each version of a file once.
// Not thread-safe.
class TablePlanner {
 public:
  virtual ~TablePlanner() = default;

  // `table` has files, in the planner's format. Throws an Error that names the file and the cause.
  [[nodiscard]] virtual PlannedScan Plan(const TableFiles& table, CacheFolder& cache,
                                         const ScanHost& host) = 0;
};

[[nodiscard]] std::unique_ptr<TablePlanner> MakeParquetPlanner();
[[nodiscard]] std::unique_ptr<TablePlanner> MakeCsvPlanner();
[[nodiscard]] std::unique_ptr<TablePlanner> MakeJsonPlanner();

}  // namespace foxtail::worker
