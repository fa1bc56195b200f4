#include "worker/data/dates.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "base/text.h"

namespace foxtail::worker {
namespace {

constexpr std::string_view kTimeFormats[] = {"",      "%H:%M:%S",    "%H:%M:%S.%f",
                                             "%H:%M", "%I:%M:%S %p", "%I:%M %p"};
constexpr std::size_t kTimeFormatsWithSeconds = 2;  // Those that a zone may follow.
constexpr std::size_t kIsoTimeFormats = 3;
constexpr std::string_view kZoneFormats[] = {"Z",     "+%h:%M", "-%h:%M", "+%h%M",
                                             "-%h%M", "+%h",    "-%h"};
constexpr std::string_view kMonths[] = {"January",   "February", "March",    "April",
                                        "May",       "June",     "July",     "August",
                                        "September", "October",  "November", "December"};

// Follows the fields of strptime that the formats above use. %h is the hours of a zone.
class Matcher {
 public:
  explicit Matcher(std::string_view text) : rest(text) {}

  bool Match(std::string_view format) {
    for (std::size_t i = 0; i < format.size(); ++i) {
      if (!(format[i] == '%' ? Field(format[++i]) : Take(format[i]))) return false;
    }
    return true;
  }

  bool Take(char c) {
    if (!rest.starts_with(c)) return false;
    rest.remove_prefix(1);
    return true;
  }

  std::string_view rest;
  int year = 0;
  int month = 0;
  int day = 0;

 private:
  bool Field(char field) {
    int unused = 0;
    switch (field) {
      case 'Y':
        return Number(4, 4, 1, 9999, year);
      case 'm':
        return Number(1, 2, 1, 12, month);
      case 'd':
        return Number(1, 2, 1, 31, day);
      case 'H':
        return Number(1, 2, 0, 23, unused);
      case 'I':
        return Number(1, 2, 1, 12, unused);
      case 'h':
        return Number(2, 2, 0, 14, unused);
      case 'M':
      case 'S':
        return Number(2, 2, 0, 59, unused);
      case 'f':
        return Number(1, 6, 0, 999'999, unused);
      case 'p':
        return Word("AM") || Word("PM");
      default:
        return MonthName(field == 'b' ? 3 : std::string_view::npos);
    }
  }

  bool Number(std::size_t min_digits, std::size_t max_digits, int low, int high, int& value) {
    std::size_t size = 0;
    value = 0;
    for (; size < max_digits && size < rest.size(); ++size) {
      if (rest[size] < '0' || rest[size] > '9') break;
      value = 10 * value + (rest[size] - '0');
    }
    rest.remove_prefix(size);
    return size >= min_digits && value >= low && value <= high;
  }

  bool Word(std::string_view word) {
    if (!StartsWithIgnoreCase(rest, word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }

  bool MonthName(std::size_t letters) {
    for (month = 1; month <= 12; ++month) {
      if (Word(kMonths[month - 1].substr(0, letters))) return true;
    }
    return false;
  }
};

bool IsZone(std::string_view text) {
  return std::ranges::any_of(kZoneFormats, [&](std::string_view format) {
    Matcher zone(text);
    return zone.Match(format) && zone.rest.empty();
  });
}

std::optional<TimeShape> ParseTime(Matcher matcher, bool iso) {
  if (matcher.rest.empty()) return TimeShape{.formats = 1, .local = true};
  if (!matcher.Take(' ') && !(iso && matcher.Take('T'))) return std::nullopt;
  const std::size_t last = iso ? kIsoTimeFormats : std::size(kTimeFormats) - 1;
  for (std::size_t format = 1; format <= last; ++format) {
    Matcher time(matcher.rest);
    if (!time.Match(kTimeFormats[format])) continue;
    if (iso && format == kTimeFormatsWithSeconds) {
      while (time.Take('0')) continue;  // Zeros beyond the microseconds lose nothing.
    }
    const bool local = time.rest.empty();
    if (local || (iso && format <= kTimeFormatsWithSeconds && IsZone(time.rest))) {
      return TimeShape{static_cast<std::uint8_t>(1U << format), !local, local};
    }
  }
  return std::nullopt;
}

}  // namespace

void TimeShape::Merge(const TimeShape& other) {
  formats |= other.formats;
  zoned |= other.zoned;
  local |= other.local;
}

std::optional<std::string> TimeShape::Type() const {
  if (zoned && local) return std::nullopt;
  if (zoned) return "TIMESTAMPTZ";
  return formats == 1 ? "DATE" : "TIMESTAMP";
}

std::optional<ParsedDate> ParseDate(std::string_view text, std::size_t format) {
  Matcher date(text);
  if (!date.Match(kDateFormats[format])) return std::nullopt;
  if (!(std::chrono::year(date.year) / date.month / date.day).ok()) return std::nullopt;
  const std::optional<TimeShape> time = ParseTime(date, format == 0);
  if (!time) return std::nullopt;
  return ParsedDate{date.month, date.day, *time};
}

std::string ParseDateSql(const std::string& expression, std::size_t format,
                         const TimeShape& shape) {
  if (format == 0) return expression;
  std::vector<std::string> formats;
  for (std::size_t time = 0; time < std::size(kTimeFormats); ++time) {
    if ((shape.formats & (1U << time)) == 0) continue;
    formats.push_back(
        fmt::format("'{}{}{}'", kDateFormats[format], time == 0 ? "" : " ", kTimeFormats[time]));
  }
  return fmt::format("strptime({}, [{}])", expression, fmt::join(formats, ", "));
}

}  // namespace foxtail::worker
