#include "worker/data/csv_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "base/text.h"
#include "worker/data/csv_layout.h"
#include "worker/data/file_names.h"
#include "worker/dialect/quote.h"

namespace foxtail::worker {
namespace {

using Cells = std::span<const std::string_view>;
using Quoting = CsvDialect::Quoting;

constexpr std::size_t kDuckDbLineBytes = 2'000'000;
constexpr std::string_view kTotalLabels[] = {"total", "totals", "grand total", "sum",
                                             "summe", "gesamt", "totale",      "totaal"};

// The rows do not parse with this kind of quoting; they may with another.
class QuotingError : public Error {
 public:
  explicit QuotingError(const Error& error) : Error(error) {}
};

// Tallies one kind of line that is passed over or put right.
struct Tally {
  std::int64_t count = 0;
  std::int64_t first_line = 0;

  void Add(std::int64_t line) {
    if (count++ == 0) first_line = line;
  }
};

// The data rows of a file, each with as many cells as the header.
class TableRows {
 public:
  TableRows(const TextFile& file, const CsvLayout& layout)
      : path_(file.path),
        layout_(layout),
        width_(layout.header.size()),
        required_(width_),
        reader_(file),
        parser_(layout.dialect, [this](std::string& text) { return reader_.AppendTo(text); }) {
    while (layout.has_header && required_ > 0 && layout.header[required_ - 1].empty()) --required_;
  }

  // Calls `visit(cells, line)` for each.
  template <typename Visit>
  void ForEach(Visit visit) {
    while (const CsvRow* row = parser_.Next()) {
      if (row->fault != CsvRow::Fault::kNone) Fail(*row);
      NoteForm(*row);
      if (!IsData(*row)) continue;
      // Empty lines in a single column are NULLs once a row follows them.
      for (; open_lines_.count > 0; --open_lines_.count) {
        const std::string_view null;
        null_lines_.Add(open_lines_.first_line);
        visit(Cells(&null, 1), open_lines_.first_line++);
      }
      visit(Fitted(*row), row->line);
    }
  }

  // The rest is known once the rows have been visited.

  // Whether DuckDB finds the same rows in the file as it is.
  [[nodiscard]] bool IsTidy() const {
    return reader_.is_utf8() && !irregular_ && layout_.first_line == 1 &&
           layout_.dialect.quoting != Quoting::kBackslash && std::popcount(endings_) <= 1 &&
           !Has(CsvRow::Ending::kCr);
  }

  [[nodiscard]] std::string Options() const {
    std::string options =
        "delim = ',', quote = '\"', escape = '\"', header = true, "
        "new_line = '\\n', compression = 'none'";
    // Quoting can double a row in the copy.
    std::size_t longest = 2 * (longest_ + width_) + width_;
    if (IsTidy()) {
      longest = longest_;
      options = fmt::format(
          "delim = {0}, quote = '{1}', escape = '{1}', header = {2}, new_line = '{3}', "
          "compression = '{4}'",
          QuoteString({&layout_.dialect.delimiter, 1}),
          layout_.dialect.quoting == Quoting::kNone ? "" : "\"", layout_.has_header,
          Has(CsvRow::Ending::kCrLf) ? "\\r\\n" : "\\n", reader_.gzipped() ? "gzip" : "none");
    }
    if (longest >= kDuckDbLineBytes) {
      options +=
          fmt::format(", max_line_size = {0}, buffer_size = {0}", std::bit_ceil(longest + 8));
    }
    // Threads that start in the middle of a file cannot tell a line in a cell from a row.
    if (multiline_) options += ", parallel = false";
    return options;
  }

  void AddWarnings(std::vector<std::string>& warnings) const {
    const auto add = [&](const Tally& tally, std::string_view what) {
      if (tally.count == 0) return;
      warnings.push_back(FileWarning(path_, fmt::format("{} ({} in all, the first on line {})",
                                                        what, tally.count, tally.first_line)));
    };
    add(empty_rows_, "rows without any value were skipped");
    add(null_lines_, "empty lines in its only column were read as NULL");
    add(open_lines_, "empty lines at the end were skipped, not read as NULL");
    add(repeated_headers_, "rows that repeat the header were skipped");
    add(padded_rows_, "spaces around unquoted values were removed from rows");
  }

 private:
  [[nodiscard]] bool Has(CsvRow::Ending ending) const {
    return (endings_ & (1U << static_cast<int>(ending))) != 0;
  }

  void NoteForm(const CsvRow& row) {
    if (row.ending != CsvRow::Ending::kNone) endings_ |= 1U << static_cast<int>(row.ending);
    longest_ = std::max(longest_, row.bytes);
    multiline_ |= row.multiline;
    irregular_ |= row.padded || (row.stray_quote && layout_.dialect.quoting != Quoting::kNone);
  }

  bool IsData(const CsvRow& row) {
    const CsvRow::Ending previous = std::exchange(last_ending_, row.ending);
    if (row.line < layout_.first_line + (layout_.has_header ? 1 : 0)) return false;
    if (row.IsBlank()) {
      if (width_ == 1 && row.cells.size() == 1) {
        // Programs write NULL as "" or as an empty line.
        const bool crlf = row.ending == CsvRow::Ending::kCrLf;
        const bool quoted = !row.padded && row.bytes > (crlf ? 2U : 1U);
        irregular_ |= row.ending == CsvRow::Ending::kNone;
        if (quoted) return true;
        // CR CR LF is one line end, translated twice.
        if (!crlf || previous != CsvRow::Ending::kCr) open_lines_.Add(row.line);
      }
      const bool empty_line =
          row.cells.size() == 1 && row.bytes <= 2 && row.ending != CsvRow::Ending::kNone;
      if (row.cells.size() > 1) empty_rows_.Add(row.line);
      irregular_ |= !empty_line || width_ == 1;
      return false;
    }
    if (layout_.has_header && required_ > 1 && std::ranges::equal(row.cells, layout_.header)) {
      repeated_headers_.Add(row.line);
      irregular_ = true;
      return false;
    }
    if (row.padded) padded_rows_.Add(row.line);
    return true;
  }

  Cells Fitted(const CsvRow& row) {
    if (row.cells.size() == width_) return row.cells;
    const Cells extra = Cells(row.cells).subspan(std::min(width_, row.cells.size()));
    if (row.cells.size() < required_ || !std::ranges::all_of(extra, &std::string_view::empty)) {
      FailOnWidth(row);
    }
    irregular_ = true;
    fitted_ = row.cells;
    fitted_.resize(width_);
    return fitted_;
  }

  [[noreturn]] void FailOnWidth(const CsvRow& row) const {
    const char delimiter = layout_.dialect.delimiter;
    std::string fix =
        fmt::format("Complete or delete the line, {}", ReadCsvAdvice(path_, "null_padding = true"));
    if (row.cells.size() > width_) {
      fix = fmt::format(
          "Put values that hold {} in quotes, and give every column a name. If line "
          "{} is a title, delete it or put an empty line after it",
          DelimiterName(delimiter), layout_.first_line);
    }
    throw FileError(
        path_,
        fmt::format(
            "line {} has {} value{} separated by {}, but line {} has {}: {}. {}", row.line,
            row.cells.size(), row.cells.size() == 1 ? "" : "s", DelimiterName(delimiter),
            layout_.first_line, width_,
            ShowValue(fmt::to_string(fmt::join(row.cells, std::string_view(&delimiter, 1)))), fix));
  }

  [[noreturn]] void Fail(const CsvRow& row) const {
    if (row.fault == CsvRow::Fault::kTooWide) {
      throw FileError(path_, fmt::format("line {} has more than {} values", row.line, kMaxColumns),
                      ErrorKind::kLimitExceeded);
    }
    if (row.fault == CsvRow::Fault::kTooLong) {
      throw FileError(path_,
                      fmt::format("line {} is longer than {} MiB", row.line, kMaxCsvRowBytes >> 20),
                      ErrorKind::kLimitExceeded);
    }
    const std::string cause =
        row.fault == CsvRow::Fault::kOpenQuote
            ? fmt::format("a quote that is not closed within the file or {} MiB",
                          kMaxCsvRowBytes >> 20)
            : "text after a closing quote";
    throw QuotingError(FileError(
        path_, fmt::format("line {} has {}: {}. Enclose the whole value in quotes, and double "
                           "each quote within it",
                           row.line, cause, Printable(row.cells.back(), 80))));
  }

  const std::string path_;
  const CsvLayout& layout_;
  const std::size_t width_;
  std::size_t required_;  // A row may lack the cells of unnamed columns at the end.
  TextReader reader_;
  CsvParser parser_;
  std::vector<std::string_view> fitted_;

  bool irregular_ = false;
  bool multiline_ = false;
  unsigned endings_ = 0;
  std::size_t longest_ = 0;
  CsvRow::Ending last_ending_ = CsvRow::Ending::kNone;
  Tally open_lines_;  // The empty lines since the last row, in a file of one column.
  Tally null_lines_;
  Tally empty_rows_;
  Tally repeated_headers_;
  Tally padded_rows_;
};

// Notices a last row of totals, which would count every amount twice.
class TotalsWatch {
 public:
  void Add(Cells cells, std::int64_t line) {
    last_.reset();
    const auto label = std::ranges::find_if_not(cells, &std::string_view::empty);
    if (label == cells.end() || !IsLabel(*label)) return;
    // Statistics have many rows called Total, as a category like any other.
    const auto is_number = [](std::string_view cell) {
      return ParseNumber(cell, '.') || ParseNumber(cell, ',');
    };
    if (++labels_ == 1 && std::ranges::any_of(cells, is_number)) {
      last_ = Witness{std::string(*label), line};
    }
  }

  void Check(const std::string& path) const {
    if (!last_) return;
    throw FileError(path, fmt::format("line {} looks like a row of totals, which sums would count "
                                      "twice: {}. Delete it, {}",
                                      last_->line, ShowValue(last_->value),
                                      ReadCsvAdvice(path, "header = true")));
  }

 private:
  static bool IsLabel(std::string_view cell) {
    if (cell.front() < 'A') return false;
    if (cell.ends_with(':')) cell.remove_suffix(1);
    return std::ranges::any_of(
        kTotalLabels, [&](std::string_view label) { return EqualsIgnoreCase(cell, label); });
  }

  std::int64_t labels_ = 0;
  std::optional<Witness> last_;
};

std::vector<CsvColumn> NameColumns(const std::string& path, CsvLayout& layout) {
  std::set<std::string, LessIgnoreCase> written;
  for (const std::string& name : layout.header) written.emplace(Trim(name));
  std::set<std::string, LessIgnoreCase> taken;
  std::vector<CsvColumn> columns;
  for (const std::string& cell : layout.header) {
    const std::string_view own = Trim(cell);
    const std::string base =
        own.empty() ? fmt::format("column{}", columns.size()) : std::string(own);
    std::string name = base;
    for (int n = 1; taken.contains(name) || (name != own && written.contains(name)); ++n) {
      name = fmt::format("{}_{}", base, n);
    }
    if (!own.empty() && name != own) {
      layout.warnings.push_back(
          FileWarning(path, fmt::format("the header repeats {}, so column {} is called {}",
                                        ShowValue(own), columns.size() + 1, ShowValue(name))));
    }
    taken.insert(name);
    columns.push_back(
        {.name = name, .named = !own.empty(), .unused = cell.empty() && layout.has_header});
  }
  return columns;
}

void AppendCell(std::string& line, std::string_view cell) {
  const auto special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
  if (!cell.starts_with(' ') && !cell.ends_with(' ') && std::ranges::none_of(cell, special)) {
    line += cell;
    return;
  }
  line += '"';
  for (const char c : cell) line.append(c == '"' ? 2 : 1, c);
  line += '"';
}

CachedCopy WriteTidyCopy(const TextFile& file, const CsvLayout& layout, CacheFolder& cache) {
  CopyWriter writer(cache, file.path, "copy.csv");
  std::string line;
  const auto write = [&](Cells cells, std::int64_t /*line*/) {
    line.clear();
    for (const std::string_view cell : cells) {
      AppendCell(line, cell);
      line += ',';
    }
    line.back() = '\n';
    writer.Write(line == "\n" ? "\"\"\n" : std::string_view(line));
  };
  write(std::vector<std::string_view>(layout.header.size(), "c"), 0);
  TableRows(file, layout).ForEach(write);
  return writer.Finish();
}

CsvFile Inspect(const TextFile& file, Quoting quoting, bool named_tsv, CacheFolder& cache) {
  std::optional<CsvLayout> layout = DetectCsvLayout(file, quoting, named_tsv);
  if (!layout) return {};
  CsvFile result{.columns = NameColumns(file.path, *layout),
                 .delimiter = layout->dialect.delimiter,
                 .has_header = layout->has_header,
                 .header_recurs = layout->header_recurs,
                 .warnings = layout->warnings};

  TableRows rows(file, *layout);
  TotalsWatch totals;
  rows.ForEach([&](Cells cells, std::int64_t line) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].empty()) continue;
      result.columns[i].profile.Add(cells[i], line);
      result.columns[i].unused = false;
    }
    totals.Add(cells, line);
  });
  totals.Check(file.path);
  rows.AddWarnings(result.warnings);
  result.options = rows.Options();
  if (!rows.IsTidy()) result.copy = WriteTidyCopy(file, *layout, cache);
  return result;
}

CsvFile InspectWithAnyQuoting(const TextFile& file, CacheFolder& cache) {
  const auto name = ParseDataFileName(file.path);
  const bool named_tsv = name && name->tabs;
  try {
    return Inspect(file, Quoting::kDoubled, named_tsv, cache);
  } catch (const QuotingError&) {
    for (const Quoting quoting : {Quoting::kBackslash, Quoting::kNone}) {
      // Only tab-separated files are written without quoting.
      if (quoting == Quoting::kNone && !named_tsv) break;
      try {
        CsvFile result = Inspect(file, quoting, named_tsv, cache);
        if (quoting == Quoting::kNone) {
          result.warnings.push_back(FileWarning(
              file.path, "its quotes do not enclose values, so they were kept as text"));
        }
        return result;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::kInvalidInput) throw;
      }
    }
    throw;
  }
}

}  // namespace

CsvFile InspectCsvFile(const std::string& path, CacheFolder& cache,
                       const CheckCancelled& check_cancelled) {
  return ReadAsText(path, check_cancelled,
                    [&](const TextFile& file) { return InspectWithAnyQuoting(file, cache); });
}

}  // namespace foxtail::worker
