#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "worker/data/byte_reader.h"
#include "worker/data/cache_folder.h"
#include "worker/data/column_profile.h"

namespace foxtail::worker {

struct CsvColumn {
  std::string name;  // Not empty, and unique in its file whatever the case.
  ColumnProfile profile;
  bool named = false;   // By the header.
  bool unused = false;  // It has neither a name in the header nor values.
};

// One version of a CSV file, read to its end.
struct CsvFile {
  std::vector<CsvColumn> columns;  // None if the file is empty.
  char delimiter = ',';
  bool has_header = true;
  bool header_recurs = false;  // One of its names is also a value of that column.
  CachedCopy copy;             // A tidy one, if DuckDB would misread the file itself.
  std::string options;         // For read_csv to read the copy, or else the file, without guessing.
  std::vector<std::string> warnings;
};

// Throws an Error that names the line, the value and the fix if the file is not one table.
[[nodiscard]] CsvFile InspectCsvFile(const std::string& path, CacheFolder& cache,
                                     const CheckCancelled& check_cancelled);

}  // namespace foxtail::worker
