#include "worker/data/column_profile.h"

#include <algorithm>
#include <bit>

#include "base/text.h"

namespace foxtail::worker {
namespace {

constexpr std::int64_t kEnoughText = 100;
constexpr std::size_t kWitnessBytes = 100;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// The commonest value by far, which reads alike with either decimal mark.
bool IsSmallInteger(std::string_view value) {
  return value.size() <= 15 && (value[0] != '0' || value.size() == 1) &&
         std::ranges::all_of(value, IsDigit);
}

void Note(std::optional<Witness>& witness, std::string_view value, std::int64_t line) {
  if (!witness) witness = Witness{std::string(value.substr(0, kWitnessBytes)), line};
}

void Adopt(std::optional<Witness>& witness, const std::optional<Witness>& other, std::size_t file) {
  if (!witness && other) witness = Witness{other->value, other->line, file};
}

}  // namespace

void ColumnProfile::Add(std::string_view value, std::int64_t line) {
  if (value.empty() || text_count > typed_count + kEnoughText) return;
  if (value.front() == ' ' || value.back() == ' ') {
    padded = true;
    while (value.starts_with(' ')) value.remove_prefix(1);
    while (value.ends_with(' ')) value.remove_suffix(1);
    if (value.empty()) return;
  }

  bool disagree = false;
  if (const Readings fitting = Fit(value, readings, disagree); fitting != 0) {
    readings = fitting;
    ++typed_count;
    if (disagree) Note(ambiguous, value, line);
  } else if (std::ranges::find(kNullMarks, value) != kNullMarks.end()) {
    has_null_marks = true;
  } else {
    ++(Fit(value, kAnyReading, disagree) != 0 ? typed_count : text_count);
    readings = 0;
    Note(misfit, value, line);
  }
}

Readings ColumnProfile::Fit(std::string_view value, Readings candidates, bool& disagree) {
  Readings fitting = 0;
  if ((candidates & kAnyNumber) != 0) {
    if (IsSmallInteger(value)) {
      const auto digits = static_cast<std::uint8_t>(value.size());
      with_point.integer_digits = std::max(with_point.integer_digits, digits);
      with_comma.integer_digits = std::max(with_comma.integer_digits, digits);
      return candidates & kAnyNumber;
    }
    const auto fit = [&](Readings reading, char mark, NumberShape& all) {
      if ((candidates & reading) == 0) return;
      if (const auto shape = ParseNumber(value, mark)) {
        all.Merge(*shape);
        fitting |= reading;
      }
    };
    fit(kDecimalPoint, '.', with_point);
    fit(kDecimalComma, ',', with_comma);
    disagree = fitting == kAnyNumber && value.find_first_of(".,") != std::string_view::npos;
    if (fitting != 0) return fitting;
  }

  for (Readings left = candidates >> kFirstDateBit; left != 0; left &= left - 1) {
    const int format = std::countr_zero(left);
    if (const auto date = ParseDate(value, format)) {
      // Two formats fit one value if they swap day and month, or if the month is May.
      disagree = fitting != 0 && date->day != date->month && kDateFormats[format].starts_with("%m");
      time.Merge(date->time);
      fitting |= kIsoDate << format;
    }
  }
  if (fitting != 0) return fitting;
  const bool boolean = EqualsIgnoreCase(value, "true") || EqualsIgnoreCase(value, "false");
  return boolean ? candidates & kBoolean : 0;
}

void ColumnProfile::Merge(const ColumnProfile& other, std::size_t file) {
  readings &= other.readings;
  with_point.Merge(other.with_point);
  with_comma.Merge(other.with_comma);
  time.Merge(other.time);
  padded |= other.padded;
  has_null_marks |= other.has_null_marks;
  typed_count += other.typed_count;
  text_count += other.text_count;
  Adopt(ambiguous, other.ambiguous, file);
  Adopt(misfit, other.misfit, file);
}

bool ColumnProfile::Admits(std::string_view value) const {
  ColumnProfile with = *this;
  with.Add(value, 0);
  return with.readings != 0;
}

std::optional<std::string> ColumnProfile::PlainType() const {
  if (!IsTyped() || padded || has_null_marks) return std::nullopt;
  if (readings == kBoolean) return "BOOLEAN";
  if (readings == kIsoDate) return time.Type();
  if ((readings & kDecimalPoint) != 0 && !with_point.grouped) return with_point.Type();
  return std::nullopt;
}

}  // namespace foxtail::worker
