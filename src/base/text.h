#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Small string functions. Case is folded for ASCII letters only.
namespace foxtail {

[[nodiscard]] std::string_view Trim(std::string_view text);
[[nodiscard]] std::string ToLower(std::string_view text);
[[nodiscard]] std::string ToUpper(std::string_view text);
[[nodiscard]] bool EqualsIgnoreCase(std::string_view a, std::string_view b);
[[nodiscard]] bool StartsWithIgnoreCase(std::string_view text, std::string_view prefix);

struct LessIgnoreCase {
  using is_transparent = void;
  bool operator()(std::string_view a, std::string_view b) const;
};

// The trimmed, non-empty items between separators.
[[nodiscard]] std::vector<std::string> SplitList(std::string_view text, char separator);

// The candidate that takes the fewest edits to reach, if that is at most `max_edits`.
[[nodiscard]] std::optional<std::string> Nearest(std::string_view text,
                                                 const std::vector<std::string>& candidates,
                                                 std::size_t max_edits);

// A user's text made fit for one line of a log or message: control characters are escaped, and
// what lies past `max_bytes` is replaced by "...".
[[nodiscard]] std::string Printable(std::string_view text, std::size_t max_bytes = 200);

}  // namespace foxtail
