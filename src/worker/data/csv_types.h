#pragma once

#include <string>
#include <vector>

#include "worker/data/csv_file.h"
#include "worker/data/table_files.h"

namespace foxtail::worker {

// How one column of a CSV table is read.
struct ColumnPlan {
  std::string stored_type;  // For read_csv.
  std::string expression;   // The column's value, from the stored column of the same name.
};

// The columns of all of a table's files, united by name.
struct CsvColumns {
  std::vector<CsvColumn> columns;
  bool any_semicolons = false;
  bool only_commas = true;
};

// A plan for each column. What one column proves about decimal marks or the order of day and month
// settles the others. Throws an Error that names the line and the value if one stays ambiguous.
[[nodiscard]] std::vector<ColumnPlan> PlanCsvColumns(const CsvColumns& table,
                                                     const TableFiles& files,
                                                     std::vector<std::string>& warnings);

}  // namespace foxtail::worker
