#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers as text files spell them.
namespace foxtail::worker {

// What a type must hold for one number, or for several.
struct NumberShape {
  std::uint8_t integer_digits = 0;  // Counts stop at 255. Zero for NaN and infinity.
  std::uint8_t scale = 0;
  bool floating = false;       // Has an exponent, or is NaN or infinity.
  bool beyond_bigint = false;  // Its integer part is.
  bool beyond_double = false;
  bool grouped = false;  // Has thousands separators, or a typographic minus.

  void Merge(const NumberShape& other);
  [[nodiscard]] bool IsInteger() const { return scale == 0 && !floating; }

  // The type that holds every value unchanged, if there is one.
  [[nodiscard]] std::optional<std::string> Type() const;
};

// `decimal_mark` is '.' or ','; the other may separate thousands. Digits that a number would not
// keep, such as 007 or +4930123456, are not one.
[[nodiscard]] std::optional<NumberShape> ParseNumber(std::string_view text, char decimal_mark);

// SQL that respells the text `expression` so that DuckDB can cast it.
[[nodiscard]] std::string PlainNumberSql(const std::string& expression, char decimal_mark,
                                         const NumberShape& shape);

}  // namespace foxtail::worker
