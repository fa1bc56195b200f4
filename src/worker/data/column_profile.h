#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "worker/data/dates.h"
#include "worker/data/numbers.h"

namespace foxtail::worker {

// A set of the ways in which text can be read as something else.
using Readings = std::uint32_t;
inline constexpr Readings kBoolean = 1;
inline constexpr Readings kDecimalPoint = 2;
inline constexpr Readings kDecimalComma = 4;
inline constexpr Readings kAnyNumber = kDecimalPoint | kDecimalComma;
inline constexpr int kFirstDateBit = 3;  // Then one for each of kDateFormats.
inline constexpr Readings kIsoDate = 1U << kFirstDateBit;
inline constexpr Readings kAnyReading = (kIsoDate << kDateFormats.size()) - 1;

// What stands for a missing value among numbers, dates and booleans.
inline constexpr std::array<std::string_view, 7> kNullMarks = {"NA",   "N/A",  "n/a", "#N/A",
                                                               "NULL", "null", "\\N"};

// A value that a message can point to.
struct Witness {
  std::string value;
  std::int64_t line = 0;
  std::size_t file = 0;  // Set by ColumnProfile::Merge.
};

// What all the values of a column have in common.
struct ColumnProfile {
  // An empty value is NULL, and fits anything.
  void Add(std::string_view value, std::int64_t line);
  // Adds the values of the same column in the table's file of that index.
  void Merge(const ColumnProfile& other, std::size_t file);

  // Whether it has values, and they can all be read in one way as something other than text.
  [[nodiscard]] bool IsTyped() const { return typed_count > 0 && readings != 0; }
  // Whether it would still be so with `value`.
  [[nodiscard]] bool Admits(std::string_view value) const;
  // BIGINT, DATE and the like, if DuckDB's cast from text reads every value rightly.
  [[nodiscard]] std::optional<std::string> PlainType() const;

  Readings readings = kAnyReading;  // Those that fit every value.
  NumberShape with_point;
  NumberShape with_comma;
  TimeShape time;
  bool padded = false;
  bool has_null_marks = false;
  // Counting stops once it is plain that the column is text.
  std::int64_t typed_count = 0;
  std::int64_t text_count = 0;
  std::optional<Witness> ambiguous;  // The first value whose readings disagree.
  std::optional<Witness> misfit;     // The value that left no reading.

 private:
  Readings Fit(std::string_view value, Readings candidates, bool& disagree);
};

}  // namespace foxtail::worker
