#include "worker/data/csv_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "base/sql_lexer.h"
#include "base/text.h"
#include "worker/data/column_profile.h"

namespace foxtail::worker {
namespace {

constexpr std::string_view kDelimiters = ",;\t|\x01";
constexpr std::size_t kSampleRows = 200;
constexpr std::size_t kSampleBytes = 4U << 20;

bool IsTyped(std::string_view value) {
  ColumnProfile profile;
  profile.Add(value, 0);
  return profile.IsTyped();
}

bool IsYear(std::string_view value) {
  return value.size() == 4 && (value.starts_with("19") || value.starts_with("20")) &&
         value.find_first_not_of("0123456789") == std::string_view::npos;
}

struct SampleRow {
  std::vector<std::string> cells;
  std::int64_t line = 0;
  std::size_t filled = 0;
  bool after_blank = false;

  [[nodiscard]] bool HasTypedCell() const { return std::ranges::any_of(cells, IsTyped); }
  [[nodiscard]] std::string Show(char delimiter) const {
    return ShowValue(fmt::to_string(fmt::join(cells, std::string_view(&delimiter, 1))));
  }
};
using Rows = std::span<const SampleRow>;

// The first rows that are not blank, up to any that is malformed.
struct Sample {
  CsvDialect dialect;
  std::vector<SampleRow> rows;
  bool malformed = false;
  std::size_t agreeing = 0;  // The most rows that have one number of cells, above one.
  std::size_t width = 1;     // The number of cells in the rows that hold most of them.
};

Sample TakeSample(const TextFile& file, CsvDialect dialect, std::int64_t first_line) {
  Sample sample{.dialect = dialect};
  TextReader reader(file);
  CsvParser parser(dialect, [&](std::string& text) { return reader.AppendTo(text); });
  std::map<std::size_t, std::size_t> rows_by_width;
  std::size_t bytes = 0;
  bool after_blank = false;
  while (const CsvRow* row = parser.Next()) {
    sample.malformed = row->fault != CsvRow::Fault::kNone;
    if (sample.malformed || sample.rows.size() == kSampleRows || bytes > kSampleBytes) break;
    if (row->line < first_line) continue;
    const bool was_blank = std::exchange(after_blank, row->IsBlank());
    if (after_blank) continue;
    const std::size_t empty = std::ranges::count_if(row->cells, &std::string_view::empty);
    sample.rows.push_back(
        {{row->cells.begin(), row->cells.end()}, row->line, row->cells.size() - empty, was_blank});
    if (row->cells.size() > 1) ++rows_by_width[row->cells.size()];
    bytes += row->bytes;
  }
  std::size_t most_cells = 0;
  for (const auto& [width, rows] : rows_by_width) {
    sample.agreeing = std::max(sample.agreeing, rows);
    if (width * rows < most_cells) continue;
    most_cells = width * rows;
    sample.width = width;
  }
  return sample;
}

// The X of a first line "sep=X", which Excel reads and writes.
std::optional<char> DeclaredDelimiter(const TextFile& file) {
  TextReader reader(file);
  std::string text;
  reader.AppendTo(text);
  std::string_view line = std::string_view(text).substr(0, text.find_first_of("\r\n"));
  if (line.size() == 7 && line.front() == '"' && line.back() == '"') line = line.substr(1, 5);
  if (line.size() != 5 || !StartsWithIgnoreCase(line, "sep=")) return std::nullopt;
  return line[4] == ' ' || line[4] == '"' ? std::nullopt : std::optional(line[4]);
}

// The cells that seem to hold several values, as a wrong delimiter leaves them.
std::size_t CountUncutCells(const Sample& sample) {
  std::size_t count = 0;
  for (const SampleRow& row : sample.rows) {
    count += std::ranges::count_if(row.cells, [&](const std::string& cell) {
      const std::size_t at = cell.find_first_of(kDelimiters);
      if (at == std::string::npos || cell[at] == sample.dialect.delimiter) return false;
      return !cell.substr(at).starts_with(", ") && !IsTyped(cell);
    });
  }
  return count;
}

Sample ChooseDelimiter(const TextFile& file, CsvDialect::Quoting quoting, bool named_tsv) {
  Sample expected = TakeSample(file, {named_tsv ? '\t' : ',', quoting}, 1);
  if (named_tsv && expected.agreeing > 0 && expected.agreeing == expected.rows.size()) {
    return expected;
  }
  Sample best = expected;
  std::optional<char> rival;
  for (const char delimiter : kDelimiters) {
    if (delimiter == expected.dialect.delimiter) continue;
    Sample sample = TakeSample(file, {delimiter, quoting}, 1);
    // In a file of one column, a few values may hold this character.
    const bool cuts_first = !sample.rows.empty() && sample.rows[0].cells.size() > 1;
    if (!cuts_first && (sample.agreeing < 2 || 4 * sample.agreeing < sample.rows.size())) continue;
    if (sample.agreeing < best.agreeing) continue;
    if (sample.agreeing == best.agreeing) {
      const auto flaws = [](const Sample& of) {
        return std::tuple(of.malformed, CountUncutCells(of), -static_cast<int>(of.width));
      };
      if (flaws(sample) == flaws(best)) rival = delimiter;
      if (flaws(sample) >= flaws(best)) continue;
    }
    best = std::move(sample);
    rival.reset();
  }
  if (rival) {
    const SampleRow& row = best.rows.front();
    throw FileError(
        file.path,
        fmt::format("its values may be separated by {} or by {}, as on line "
                    "{}: {}. Add a first line such as sep={} to say which",
                    DelimiterName(best.dialect.delimiter), DelimiterName(*rival), row.line,
                    row.Show(best.dialect.delimiter), Printable({&best.dialect.delimiter, 1})));
  }
  return best;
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
    ColumnProfile below;
    for (const SampleRow& row : rows.subspan(1)) {
      if (column < row.cells.size()) below.Add(row.cells[column], row.line);
    }
    if (below.typed_count <= below.text_count) continue;
    const std::string& cell = rows[0].cells[column];
    ++contrast.typed_columns;
    // Numbers and dates in two spellings are still data.
    ColumnProfile own;
    own.Add(cell, 0);
    const bool other_kind =
        own.IsTyped() && below.IsTyped() &&
        ((own.readings & kAnyNumber) == 0) != ((below.readings & kAnyNumber) == 0);
    const bool digits = cell.find_first_not_of("0123456789") == std::string::npos;
    if ((own.text_count > 0 && !digits) || other_kind) {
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
    if (IsTyped(cell) && (!IsYear(cell) || !years.insert(cell).second)) return false;
  }
  return years.size() >= 2;
}

bool StartsWithHeader(Rows rows) {
  if (!rows[0].HasTypedCell() || NamesYears(rows[0])) return true;
  const Contrast contrast = ContrastWithRest(rows);
  return contrast.misfits > contrast.fits;
}

// The rows above the table: comments, and titles or details that a clear header follows.
std::size_t CountTitleRows(const Sample& sample) {
  const Rows rows = sample.rows;
  if (sample.width == 1) return 0;
  std::size_t full = 0;
  for (const SampleRow& row : rows) {
    if (row.cells.size() == sample.width) full = std::max(full, row.filled);
  }

  std::size_t comments = 0;
  while (comments + 1 < rows.size() && rows[comments].cells[0].starts_with('#') &&
         rows[comments].cells.size() != sample.width) {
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
        row.cells.size() == sample.width && row.cells[0].empty() && row.filled + 1 == sample.width;
    if (row.filled >= full || !sparse || unnamed_index) break;
    alone_in_full_rows &= row.filled == 1 && row.cells.size() == sample.width;
  }
  if (titles == comments) return comments;

  const Rows table = rows.subspan(titles);
  if (table[0].HasTypedCell() && !NamesYears(table[0])) return comments;
  const bool clear = table[0].after_blank || alone_in_full_rows || NamesYears(table[0]) ||
                     ContrastWithRest(table).misfits > 0;
  return clear ? titles : comments;
}

// Such a row would turn every column into text.
void RejectSecondHeader(const TextFile& file, const Sample& sample, Rows body) {
  if (body.size() < 2 || body[0].HasTypedCell()) return;
  const Contrast contrast = ContrastWithRest(body);
  if (contrast.misfits == 0 || (contrast.typed_columns < 2 && !body[0].after_blank)) return;
  throw FileError(file.path,
                  fmt::format("line {} looks like a second header or a row of units: {}. Keep one "
                              "row of names above the data, {}",
                              body[0].line, body[0].Show(sample.dialect.delimiter),
                              ReadCsvAdvice(file.path, fmt::format("skip = {}", body[0].line))));
}

}  // namespace

std::optional<CsvLayout> DetectCsvLayout(const TextFile& file, CsvDialect::Quoting quoting,
                                         bool named_tsv) {
  const std::optional<char> declared = DeclaredDelimiter(file);
  const Sample sample = declared ? TakeSample(file, {*declared, quoting}, 2)
                                 : ChooseDelimiter(file, quoting, named_tsv);
  CsvLayout layout{.dialect = sample.dialect};
  if (sample.rows.empty()) {
    // Reading the rows reports what is wrong with the first.
    return sample.malformed ? std::optional(layout) : std::nullopt;
  }

  const std::size_t titles = CountTitleRows(sample);
  const Rows table = Rows(sample.rows).subspan(titles);
  layout.first_line = table[0].line;
  if (titles > 0) {
    layout.warnings.push_back(FileWarning(
        file.path, fmt::format("the table starts on line {}; the text above it was skipped: {}",
                               layout.first_line, ShowValue(sample.rows[0].cells[0]))));
  }

  layout.has_header = StartsWithHeader(table);
  if (layout.has_header) {
    layout.header = table[0].cells;
    RejectSecondHeader(file, sample, table.subspan(1));
  } else {
    layout.header.resize(table[0].cells.size());
    layout.warnings.push_back(FileWarning(
        file.path, fmt::format("line {} holds values, not names, so it was read as data and the "
                               "columns are called column0, column1 and so on",
                               layout.first_line)));
  }
  return layout;
}

std::string_view DelimiterName(char delimiter) {
  switch (delimiter) {
    case ',':
      return "commas";
    case ';':
      return "semicolons";
    case '\t':
      return "tabs";
    case '|':
      return "bars";
    default:
      return "its delimiter";
  }
}

std::string ReadCsvAdvice(const std::string& path, std::string_view options) {
  return fmt::format("or query read_csv({}, {})", QuoteHiveString(ShowPath(path)), options);
}

}  // namespace foxtail::worker
