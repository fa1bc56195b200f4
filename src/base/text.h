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

// `text`, with what lies past `max_bytes` replaced by "...". Cuts between UTF-8 characters.
[[nodiscard]] std::string Shortened(std::string_view text, std::size_t max_bytes);

// A user's text made fit for one line of a log or message: Shortened(), with control characters
// escaped.
[[nodiscard]] std::string Printable(std::string_view text, std::size_t max_bytes = 200);

}  // namespace foxtail
