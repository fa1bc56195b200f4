#include "worker/data/csv_header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "worker/data/column_profile.h"
#include "worker/data/file_error.h"

namespace foxtail::worker {
namespace {

using Rows = SampleRows;

constexpr std::size_t kMaxDetailRows = 10;
constexpr std::string_view kDetailLabels[] = {"exported ", "generated ", "downloaded ", "printed "};

bool IsDigits(std::string_view value) {
  return !value.empty() && value.find_first_not_of("0123456789") == std::string_view::npos;
}

// Starts with a letter, unlike "-", "<5" and "12a".
bool IsWord(std::string_view value) {
  if (value.empty() || IsTypedValue(value)) return false;
  const auto first = static_cast<unsigned char>(value[0]);
  const bool letter = (first | 0x20) >= 'a' && (first | 0x20) <= 'z';
  return (letter || first >= 0x80) && std::ranges::find(kNullMarks, value) == kNullMarks.end();
}

std::string_view CellOf(const SampleRow& row, std::size_t column) {
  return column < row.cells.size() ? std::string_view(row.cells[column]) : std::string_view();
}

ColumnProfile ProfileOf(Rows rows, std::size_t column) {
  ColumnProfile profile;
  for (const SampleRow& row : rows) profile.Add(CellOf(row, column), row.line);
  return profile;
}

bool IsYear(std::string_view value) {
  return value.size() == 4 && (value.starts_with("19") || value.starts_with("20")) &&
         IsDigits(value);
}

// How the first of `rows` compares with the columns of numbers, dates or booleans below it.
struct Contrast {
  std::size_t typed_columns = 0;
  std::size_t fits = 0;  // Years are not counted, since they often name columns.
  std::size_t misfits = 0;
};

Contrast ContrastWithRest(Rows rows) {
  Contrast contrast;
  for (std::size_t column = 0; column < rows[0].cells.size(); ++column) {
    const ColumnProfile below = ProfileOf(rows.subspan(1), column);
    if (below.typed_count <= below.text_count) continue;
    const std::string& cell = rows[0].cells[column];
    ++contrast.typed_columns;
    // Numbers and dates in two spellings are still data.
    ColumnProfile own;
    own.Add(cell, 0);
    const bool other_kind =
        own.IsTyped() && below.IsTyped() &&
        ((own.readings & kAnyNumber) == 0) != ((below.readings & kAnyNumber) == 0);
    if ((own.text_count > 0 && !IsDigits(cell)) || other_kind) {
      ++contrast.misfits;
    } else if (!cell.empty() && !IsYear(cell)) {
      ++contrast.fits;
    }
  }
  return contrast;
}

// As in "country,2023,2024".
bool NamesYears(const SampleRow& row) {
  std::set<std::string_view> years;
  for (const std::string& cell : row.cells) {
    if (IsTypedValue(cell) && (!IsYear(cell) || !years.insert(cell).second)) return false;
  }
  return years.size() >= 2;
}

// As pandas names columns that have no names: ",0,1" with its index, "0,1" without.
bool NumbersItsColumns(Rows rows) {
  const std::vector<std::string>& cells = rows[0].cells;
  const auto zero = std::ranges::find_if(cells, IsTypedValue);
  const auto first = static_cast<std::size_t>(zero - cells.begin());
  if (zero == cells.end()) return false;
  for (std::size_t column = first; column < cells.size(); ++column) {
    if (cells[column] != std::to_string(column - first)) return false;
  }
  if (first > 0 && rows[0].filled + first == cells.size()) return true;

  // Without the empty cell it may be data, unless the columns hold no such integers.
  const Rows below = rows.subspan(1);
  if (below.size() < 2) return false;
  bool fractions = cells.size() >= 3 && cells.size() - first >= 2;
  for (std::size_t column = first; column < cells.size(); ++column) {
    const auto has_word = [&](const SampleRow& row) { return IsWord(CellOf(row, column)); };
    const auto has_point = [&](const SampleRow& row) {
      return CellOf(row, column).find('.') != std::string_view::npos;
    };
    if (std::ranges::all_of(below, has_word)) return true;
    fractions &= std::ranges::all_of(below, has_point);
  }
  return fractions;
}

// Whether the first row could be a header: distinct texts, but for an unnamed index.
bool CouldBeNames(Rows rows) {
  const SampleRow& row = rows[0];
  const std::set<std::string_view> distinct(row.cells.begin(), row.cells.end());
  return distinct.size() == row.cells.size() &&
         (row.filled == row.cells.size() || row.cells[0].empty()) && !row.HasTypedCell() &&
         !FirstRowRecurs(rows);
}

// Whether the row at `index` has a word in a column whose typed values all lie below it.
bool HeadsTypedColumn(Rows rows, std::size_t index) {
  for (std::size_t column = 0; column < rows[index].cells.size(); ++column) {
    if (!IsWord(rows[index].cells[column])) continue;
    const ColumnProfile below = ProfileOf(rows.subspan(index + 1), column);
    // A single value shows little, unless the first row reads as a sentence.
    if (!below.IsTyped() || (below.typed_count < 2 && !rows[0].padded)) continue;
    const auto fits = [&](const SampleRow& row) { return below.Admits(CellOf(row, column)); };
    if (std::ranges::none_of(rows.subspan(1, index - 1), fits)) return true;
  }
  return false;
}

// An empty line follows the first row, in a file that does not have one after every row.
bool IsSetApart(Rows rows) {
  return rows.size() >= 3 && rows[1].after_blank &&
         !std::ranges::all_of(rows.subspan(2), &SampleRow::after_blank);
}

// As in "Sales, by region", "Source:,census" and "Exported by,Ann".
bool ReadsAsTitle(Rows rows) {
  const std::string label = rows[0].cells[0] + ' ';
  const auto starts = [&](std::string_view word) { return StartsWithIgnoreCase(label, word); };
  return (rows[0].padded && !rows[1].padded && !rows[2].padded) || label.ends_with(": ") ||
         std::ranges::any_of(kDetailLabels, starts);
}

// A title with as many cells as the table has columns.
bool StartsWithWideTitle(Rows rows) {
  if (!IsSetApart(rows) || NumbersItsColumns(rows)) return false;
  const Rows table = rows.subspan(1);
  if (NamesYears(table[0]) || NumbersItsColumns(table)) return ReadsAsTitle(rows);
  return CouldBeNames(table) && (ContrastWithRest(table).misfits > 0 || ReadsAsTitle(rows));
}

std::size_t CountNarrowTitleRows(Rows rows, std::size_t width) {
  if (width == 1) return 0;
  std::size_t full = 0;
  for (const SampleRow& row : rows) {
    if (row.cells.size() == width) full = std::max(full, row.filled);
  }

  std::size_t comments = 0;
  while (comments + 1 < rows.size() && rows[comments].cells[0].starts_with('#') &&
         rows[comments].cells.size() != width) {
    ++comments;
  }
  // A header whose data rows all end in a delimiter may start with # too.
  if (comments > 0 && rows[comments - 1].filled == full && full > 1) --comments;

  std::size_t titles = comments;
  bool alone_in_full_rows = true;  // As a spreadsheet saves a title.
  for (; titles + 1 < rows.size(); ++titles) {
    const SampleRow& row = rows[titles];
    const bool sparse = row.filled <= 2 || 2 * row.filled <= full || rows[titles + 1].after_blank;
    const bool unnamed_index =
        row.cells.size() == width && row.cells[0].empty() && row.filled + 1 == width;
    if (row.filled >= full || !sparse || unnamed_index || NumbersItsColumns(rows.subspan(titles)))
      break;
    alone_in_full_rows &= row.filled == 1 && row.cells.size() == width;
  }
  if (titles == comments) return comments;

  const Rows table = rows.subspan(titles);
  if (table[0].HasTypedCell() && !NamesYears(table[0])) return comments;
  const bool clear = table[0].after_blank || alone_in_full_rows || NamesYears(table[0]) ||
                     ContrastWithRest(table).misfits > 0;
  return clear ? titles : comments;
}

}  // namespace

bool SampleRow::HasTypedCell() const { return std::ranges::any_of(cells, IsTypedValue); }

std::string SampleRow::Show(char delimiter) const {
  return ShowValue(fmt::to_string(fmt::join(cells, std::string_view(&delimiter, 1))));
}

bool IsTypedValue(std::string_view value) {
  ColumnProfile profile;
  profile.Add(value, 0);
  return profile.IsTyped();
}

std::size_t CountTitleRows(SampleRows rows, std::size_t width) {
  const std::size_t narrow = CountNarrowTitleRows(rows, width);
  return narrow + (StartsWithWideTitle(rows.subspan(narrow)) ? 1 : 0);
}

bool StartsWithHeader(SampleRows table) {
  if (!table[0].HasTypedCell() || NamesYears(table[0]) || NumbersItsColumns(table)) return true;
  const Contrast contrast = ContrastWithRest(table);
  return contrast.misfits > contrast.fits;
}

std::optional<std::size_t> FindSecondHeader(SampleRows table) {
  if (table.size() < 3 || NumbersItsColumns(table)) return std::nullopt;
  if (StartsWithHeader(table) && !table[1].HasTypedCell()) {
    const Contrast contrast = ContrastWithRest(table.subspan(1));
    if (contrast.misfits > 0 && (contrast.typed_columns >= 2 || table[1].after_blank)) return 1;
  }
  for (std::size_t i = 1; i <= kMaxDetailRows && i + 1 < table.size(); ++i) {
    if (i > 1 && !IsSetApart(table.subspan(i - 1))) continue;
    if (CouldBeNames(table.subspan(i)) && HeadsTypedColumn(table, i)) return i;
  }
  return std::nullopt;
}

bool MayStartWithTitle(SampleRows table) {
  return IsSetApart(table) && CouldBeNames(table.subspan(1));
}

bool FirstRowRecurs(SampleRows rows) {
  const std::vector<std::string>& first = rows[0].cells;
  return std::ranges::any_of(rows.subspan(1), [&](const SampleRow& row) {
    if (row.cells == first) return false;  // A repeated header.
    for (std::size_t column = 0; column < first.size(); ++column) {
      if (!first[column].empty() && first[column] == CellOf(row, column)) return true;
    }
    return false;
  });
}

}  // namespace foxtail::worker
