#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "worker/data/csv_parser.h"
#include "worker/data/text_reader.h"

namespace foxtail::worker {

// Where the table in a CSV file starts, and how it is cut.
struct CsvLayout {
  CsvDialect dialect;
  std::int64_t first_line = 1;  // Of the header, or of the first row if there is none.
  bool has_header = true;
  bool header_recurs = false;       // One of its names is also a value of that column.
  std::vector<std::string> header;  // As written. Without a header, as many empty names.
  std::vector<std::string> warnings;
};

// Works the layout out from the first rows. None if the file holds no values at all. Throws an
// Error that names the line if those rows leave it in doubt.
[[nodiscard]] std::optional<CsvLayout> DetectCsvLayout(const TextFile& file,
                                                       CsvDialect::Quoting quoting, bool named_tsv);

// For messages: "commas", "tabs".
[[nodiscard]] std::string_view DelimiterName(char delimiter);

// The end of a message: how to read the file all the same.
[[nodiscard]] std::string ReadCsvAdvice(const std::string& path, std::string_view options);

}  // namespace foxtail::worker
