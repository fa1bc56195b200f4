#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Dates and timestamps as text files spell them.
namespace foxtail::worker {

// As strptime takes them. The first is ISO 8601.
inline constexpr std::array<std::string_view, 12> kDateFormats = {
    "%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y",  "%m-%d-%Y",
    "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"};

// What follows the date in one value, or in several.
struct TimeShape {
  std::uint8_t formats = 0;  // A bit for each spelling of the time; one stands for no time.
  bool zoned = false;
  bool local = false;

  void Merge(const TimeShape& other);

  // None for a mix of values with and without a time zone.
  [[nodiscard]] std::optional<std::string> Type() const;
};

struct ParsedDate {
  int month = 0;
  int day = 0;
  TimeShape time;
};

// Matches a date of the calendar in kDateFormats[format], perhaps with a time to the microsecond.
[[nodiscard]] std::optional<ParsedDate> ParseDate(std::string_view text, std::size_t format);

// SQL that parses the text `expression`. DuckDB's cast does that for ISO 8601.
[[nodiscard]] std::string ParseDateSql(const std::string& expression, std::size_t format,
                                       const TimeShape& shape);

}  // namespace foxtail::worker
