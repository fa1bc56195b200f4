#include "worker/data/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace foxtail::worker {
namespace {

constexpr std::string_view kMinusSign = "\u2212";
// A space, two no-break spaces, and the Swiss apostrophes.
constexpr std::string_view kGroupMarks[] = {" ", "\u00A0", "\u202F", "'", "\u2019"};
constexpr std::string_view kMaxBigint = "9223372036854775807";
constexpr std::string_view kMinBigint = "9223372036854775808";
constexpr int kMaxDecimalDigits = 38;

bool Take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view TakeDigits(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && text[size] >= '0' && text[size] <= '9') ++size;
  const std::string_view digits = text.substr(0, size);
  text.remove_prefix(size);
  return digits;
}

std::string_view GroupMarkAt(std::string_view text, char decimal_mark) {
  if (text.empty() || text[0] == decimal_mark) return {};
  if (text[0] == '.' || text[0] == ',') return text.substr(0, 1);
  for (const std::string_view mark : kGroupMarks) {
    if (text.starts_with(mark)) return mark;
  }
  return {};
}

bool IsSpecial(std::string_view text) {
  return EqualsIgnoreCase(text, "nan") || EqualsIgnoreCase(text, "inf") ||
         EqualsIgnoreCase(text, "infinity");
}

// Whether `text` is an exponent that leaves a number of this many digits in a double's range.
bool IsExponent(std::string_view text, std::size_t integer_digits) {
  if (!Take(text, "e") && !Take(text, "E")) return false;
  const bool negative = Take(text, "-");
  if (!negative) Take(text, "+");
  const std::string_view digits = TakeDigits(text);
  std::size_t exponent = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), exponent);
  return text.empty() && !digits.empty() && digits.size() <= 3 &&
         (negative ? exponent <= 324 : exponent + integer_digits <= 308);
}

// A double keeps 15 digits, and programs print one with up to 17. Those last two are taken for
// noise in a small number, but not in an amount or an identifier.
bool IsBeyondDouble(std::size_t integer_digits, std::string_view fraction) {
  if (integer_digits + fraction.size() <= 15) return false;
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (integer_digits == 0 && !fraction.empty()) {
    fraction.remove_prefix(fraction.find_first_not_of('0'));
  }
  return integer_digits + fraction.size() > (integer_digits > 13 ? 15 : 17);
}

std::uint8_t Capped(std::size_t count) { return std::min<std::size_t>(count, UINT8_MAX); }

}  // namespace

void NumberShape::Merge(const NumberShape& other) {
  integer_digits = std::max(integer_digits, other.integer_digits);
  scale = std::max(scale, other.scale);
  floating |= other.floating;
  beyond_bigint |= other.beyond_bigint;
  beyond_double |= other.beyond_double;
  grouped |= other.grouped;
}

std::optional<std::string> NumberShape::Type() const {
  if (integer_digits == 0) return std::nullopt;
  if (IsInteger() && !beyond_bigint) return "BIGINT";
  if (!beyond_double) return "DOUBLE";
  if (floating || integer_digits + scale > kMaxDecimalDigits) return std::nullopt;
  return fmt::format("DECIMAL({},{})", kMaxDecimalDigits, scale);
}

std::optional<NumberShape> ParseNumber(std::string_view text, char decimal_mark) {
  NumberShape shape;
  shape.grouped = Take(text, kMinusSign);
  const bool negative = shape.grouped || Take(text, "-");
  const bool plus = !negative && Take(text, "+");

  std::string_view integer = TakeDigits(text);
  if (integer.empty() && !plus && IsSpecial(text)) {
    shape.floating = true;
    return shape;
  }
  if (integer.size() > 1 && integer[0] == '0') return std::nullopt;

  std::string joined;
  const std::string_view group_mark = GroupMarkAt(text, decimal_mark);
  if (!group_mark.empty()) {
    if (integer.empty() || integer.size() > 3 || integer == "0") return std::nullopt;
    for (joined = integer; Take(text, group_mark);) {
      const std::string_view group = TakeDigits(text);
      if (group.size() != 3) return std::nullopt;
      joined += group;
    }
    integer = joined;
    shape.grouped = true;
  }

  std::string_view fraction;
  if (Take(text, {&decimal_mark, 1})) {
    fraction = TakeDigits(text);
    if (fraction.empty()) return std::nullopt;
  } else if (integer.empty() || group_mark == " " || (plus && integer.size() > 6)) {
    return std::nullopt;  // The last two are how telephone numbers look.
  }
  shape.floating = !text.empty();
  if (shape.floating && !IsExponent(text, integer.size())) return std::nullopt;

  shape.integer_digits = Capped(std::max<std::size_t>(integer.size(), 1));
  shape.scale = Capped(fraction.size());
  const std::string_view limit = negative ? kMinBigint : kMaxBigint;
  shape.beyond_bigint =
      integer.size() > limit.size() || (integer.size() == limit.size() && integer > limit);
  shape.beyond_double =
      !shape.floating && IsBeyondDouble(integer == "0" ? 0 : integer.size(), fraction);
  return shape;
}

std::string PlainNumberSql(const std::string& expression, char decimal_mark,
                           const NumberShape& shape) {
  std::string sql = expression;
  if (shape.grouped) {
    // translate() drops the characters that have no counterpart.
    std::string from = fmt::format("{}{}", kMinusSign, decimal_mark == '.' ? ',' : '.');
    for (const std::string_view mark : kGroupMarks) from += mark == "'" ? "''" : mark;
    sql = fmt::format("translate({}, '{}', '-')", sql, from);
  }
  return decimal_mark == '.' ? sql : fmt::format("replace({}, ',', '.')", sql);
}

}  // namespace foxtail::worker
