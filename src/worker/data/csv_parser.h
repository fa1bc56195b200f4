#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/data/limits.h"

namespace foxtail::worker {

struct CsvDialect {
  enum class Quoting : std::uint8_t {
    kDoubled,    // "a ""b""", as in RFC 4180
    kBackslash,  // "a \"b\"", as Spark writes it
    kNone,
  };

  char delimiter = ',';
  Quoting quoting = Quoting::kDoubled;
};

struct CsvRow {
  enum class Fault : std::uint8_t { kNone, kTextAfterQuote, kOpenQuote, kTooLong, kTooWide };
  enum class Ending : std::uint8_t { kNone, kLf, kCrLf, kCr };

  // Without their quotes and the spaces outside of them. Valid until the next row is read.
  std::vector<std::string_view> cells;
  std::int64_t line = 0;  // Where it starts, from 1.
  std::size_t bytes = 0;
  Fault fault = Fault::kNone;  // If set, the last cell is the text at fault, and no row follows.
  Ending ending = Ending::kNone;
  bool padded = false;       // Spaces were dropped.
  bool stray_quote = false;  // A cell that is not quoted holds a quote.
  bool multiline = false;

  [[nodiscard]] bool IsBlank() const;
};

// Cuts text into rows, in one pass and in memory bounded by the longest row.
class CsvParser {
 public:
  // Appends more text to its argument, or returns false at the end.
  using Source = std::function<bool(std::string&)>;

  CsvParser(CsvDialect dialect, Source source);

  // The next row, or null at the end. It belongs to the parser.
  [[nodiscard]] const CsvRow* Next();

 private:
  // These return where they stopped, which is the end of the buffer if the row may go on.
  const char* ParseRow(const char* at);
  const char* ParsePlain(const char* at);
  const char* ParseQuoted(const char* opening);
  const char* SkipSpaces(const char* at);

  void Refill();
  void Unescape(std::string_view& cell);

  const CsvDialect dialect_;
  const Source source_;
  bool ends_cell_[256] = {};

  std::string buffer_;
  std::size_t position_ = 0;
  const char* end_;  // Of the buffer. A NUL lies there.
  bool exhausted_ = false;

  CsvRow row_;
  std::vector<std::size_t> escaped_cells_;
  std::int64_t next_line_ = 1;
  std::int64_t inner_lines_ = 0;
};

}  // namespace foxtail::worker
