#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Tells titles, headers and data apart in the first rows of a CSV file.
namespace foxtail::worker {

// A row that is not blank.
struct SampleRow {
  std::vector<std::string> cells;
  std::int64_t line = 0;
  std::size_t filled = 0;
  bool after_blank = false;
  bool padded = false;

  [[nodiscard]] bool HasTypedCell() const;
  [[nodiscard]] std::string Show(char delimiter) const;
};
using SampleRows = std::span<const SampleRow>;

// Whether it is a number, date or boolean.
[[nodiscard]] bool IsTypedValue(std::string_view value);

// The functions below need at least one row.

// The rows above a table of `width` columns: comments, and titles or details that a clear header
// follows.
[[nodiscard]] std::size_t CountTitleRows(SampleRows rows, std::size_t width);

[[nodiscard]] bool StartsWithHeader(SampleRows table);

// The index of a later row that holds names or units, and would turn typed columns into text.
[[nodiscard]] std::optional<std::size_t> FindSecondHeader(SampleRows table);

// Whether only an empty line speaks for the first row being a title above the header.
[[nodiscard]] bool MayStartWithTitle(SampleRows table);

// Whether a cell of the first row comes again in its column, as values do and names do not.
[[nodiscard]] bool FirstRowRecurs(SampleRows rows);

}  // namespace foxtail::worker
