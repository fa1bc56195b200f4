#pragma once

#include <string_view>
#include <vector>

namespace foxtail {

// A pattern for names in the catalog, matched without regard to ASCII case. Matching takes time
// in proportion to the pattern's length times the name's, whatever the pattern.
class NamePattern {
 public:
  // As catalog calls write it: `%` (or `*` or `.*`) is any text, `_` any one character, and a
  // backslash makes the next character plain. An empty pattern matches everything.
  static NamePattern Jdbc(std::string_view pattern);

  // As SHOW ... LIKE writes it: the same, except that `_` is plain and `|` separates choices.
  static NamePattern Show(std::string_view pattern);

  [[nodiscard]] bool Matches(std::string_view name) const;

 private:
  // Lower-case bytes, or one of the wildcards.
  using Choice = std::vector<int>;

  NamePattern(std::string_view pattern, bool show);

  std::vector<Choice> choices_;
};

}  // namespace foxtail
