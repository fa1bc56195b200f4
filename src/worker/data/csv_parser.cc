#include "worker/data/csv_parser.h"

#include <algorithm>
#include <utility>

namespace foxtail::worker {
namespace {

using Quoting = CsvDialect::Quoting;

bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }

// What is left of the line, for a message.
std::string_view RestOfLine(const char* at, const char* end) {
  return {at, std::find_if(at, end, IsLineEnd)};
}

}  // namespace

bool CsvRow::IsBlank() const { return std::ranges::all_of(cells, &std::string_view::empty); }

CsvParser::CsvParser(CsvDialect dialect, Source source)
    : dialect_(dialect), source_(std::move(source)), end_(buffer_.data()) {
  for (const unsigned char c : {dialect.delimiter, '\n', '\r', '"', '\0'}) ends_cell_[c] = true;
}

const CsvRow* CsvParser::Next() {
  if (row_.fault != CsvRow::Fault::kNone) return nullptr;
  while (true) {
    const char* start = buffer_.data() + position_;
    if (start == end_ && exhausted_) return nullptr;
    const char* stop = ParseRow(start);
    row_.bytes = stop - start;
    if (row_.bytes > kMaxCsvRowBytes && row_.fault == CsvRow::Fault::kNone) {
      row_.fault = CsvRow::Fault::kTooLong;
    }
    if (stop != end_ || exhausted_ || row_.bytes > kMaxCsvRowBytes) break;
    Refill();
  }
  for (const std::size_t index : escaped_cells_) Unescape(row_.cells[index]);
  position_ += row_.bytes;
  row_.line = next_line_;
  row_.multiline = inner_lines_ > 0;
  next_line_ += 1 + inner_lines_;
  return &row_;
}

void CsvParser::Refill() {
  buffer_.erase(0, std::exchange(position_, 0));
  // The unfinished row is parsed again, so it has to double for that to take linear time.
  const std::size_t wanted = std::min(2 * buffer_.size(), kMaxCsvRowBytes);
  while (!exhausted_ && buffer_.size() <= wanted) exhausted_ = !source_(buffer_);
  end_ = buffer_.data() + buffer_.size();
}

const char* CsvParser::ParseRow(const char* at) {
  row_.cells.clear();
  row_.fault = CsvRow::Fault::kNone;
  row_.ending = CsvRow::Ending::kNone;
  row_.padded = row_.stray_quote = false;
  escaped_cells_.clear();
  inner_lines_ = 0;
  while (true) {
    at = SkipSpaces(at);
    at = *at == '"' && dialect_.quoting != Quoting::kNone ? ParseQuoted(at) : ParsePlain(at);
    if (row_.cells.size() > kMaxColumns) row_.fault = CsvRow::Fault::kTooWide;
    if (at == end_ || row_.fault != CsvRow::Fault::kNone) return at;
    if (*at != dialect_.delimiter) break;
    ++at;
  }
  if (at[0] == '\r' && at[1] == '\n') {
    row_.ending = CsvRow::Ending::kCrLf;
    return at + 2;
  }
  row_.ending = *at == '\n' ? CsvRow::Ending::kLf : CsvRow::Ending::kCr;
  return at + 1;
}

const char* CsvParser::SkipSpaces(const char* at) {
  for (; *at == ' '; ++at) row_.padded = true;
  return at;
}

const char* CsvParser::ParsePlain(const char* at) {
  const char* start = at;
  while (true) {
    while (!ends_cell_[static_cast<unsigned char>(*at)]) ++at;
    if (at == end_ || (*at != '"' && *at != '\0')) break;
    row_.stray_quote |= *at == '"';
    ++at;
  }
  const char* last = at;
  for (; last != start && last[-1] == ' '; --last) row_.padded = true;
  row_.cells.emplace_back(start, last);
  return at;
}

const char* CsvParser::ParseQuoted(const char* opening) {
  const char escape = dialect_.quoting == Quoting::kBackslash ? '\\' : '"';
  bool escaped = false;
  const char* at = opening + 1;
  for (; at != end_; ++at) {
    if (*at == escape && (at[1] == '"' || at[1] == escape)) {
      escaped = true;
      ++at;
    } else if (*at == '"') {
      break;
    } else if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
      ++inner_lines_;
    }
  }
  const char* after = at == end_ ? at : SkipSpaces(at + 1);
  if (at == end_ || (after != end_ && *after != dialect_.delimiter && !IsLineEnd(*after))) {
    row_.fault = at == end_ ? CsvRow::Fault::kOpenQuote : CsvRow::Fault::kTextAfterQuote;
    row_.cells.push_back(RestOfLine(opening, end_));
    return std::find_if(after, end_, IsLineEnd);
  }
  if (escaped) escaped_cells_.push_back(row_.cells.size());
  row_.cells.emplace_back(opening + 1, at);
  return after;
}

void CsvParser::Unescape(std::string_view& cell) {
  const char escape = dialect_.quoting == Quoting::kBackslash ? '\\' : '"';
  char* out = &buffer_[cell.data() - buffer_.data()];
  std::size_t size = 0;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const bool pair = i + 1 < cell.size() && (cell[i + 1] == '"' || cell[i + 1] == escape);
    if (cell[i] == escape && pair) ++i;
    out[size++] = cell[i];
  }
  cell = {out, size};
}

}  // namespace foxtail::worker
