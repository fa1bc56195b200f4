#include "worker/data/csv_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/sql_lexer.h"
#include "base/text.h"
#include "worker/data/csv_header.h"
#include "worker/data/file_error.h"

namespace foxtail::worker {
namespace {

constexpr std::string_view kDelimiters = ",;\t|\x01";
constexpr std::size_t kSampleRows = 200;
constexpr std::size_t kSampleBytes = 4U << 20;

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
    sample.rows.push_back({{row->cells.begin(), row->cells.end()},
                           row->line,
                           row->cells.size() - empty,
                           was_blank,
                           row->padded});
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
      return !cell.substr(at).starts_with(", ") && !IsTypedValue(cell);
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

void RejectSecondHeader(const TextFile& file, char delimiter, SampleRows table) {
  const std::optional<std::size_t> index = FindSecondHeader(table);
  if (!index) return;
  const SampleRow& row = table[*index];
  throw FileError(
      file.path,
      fmt::format("line {} looks like a second header or a row of units: {}. Delete it if it holds "
                  "units, and move it down if it is data. If it holds the names, delete the lines "
                  "above it, {}",
                  row.line, row.Show(delimiter),
                  ReadCsvAdvice(file.path, fmt::format("skip = {}, header = true", row.line - 1))));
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

  const std::size_t titles = CountTitleRows(sample.rows, sample.width);
  const SampleRows table = SampleRows(sample.rows).subspan(titles);
  layout.first_line = table[0].line;
  if (titles > 0) {
    layout.warnings.push_back(FileWarning(
        file.path, fmt::format("the table starts on line {}; the text above it was skipped: {}",
                               layout.first_line, ShowValue(sample.rows[0].cells[0]))));
  }

  RejectSecondHeader(file, sample.dialect.delimiter, table);
  layout.has_header = StartsWithHeader(table);
  if (layout.has_header) {
    layout.header = table[0].cells;
    layout.header_recurs = FirstRowRecurs(table);
    if (MayStartWithTitle(table)) {
      layout.warnings.push_back(FileWarning(
          file.path, fmt::format("line {} was read as the header, though an empty line follows it. "
                                 "If it is a title, delete it",
                                 layout.first_line)));
    }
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
