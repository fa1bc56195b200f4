#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace foxtail {
namespace {

char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
char Upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i <= b.size(); ++i) {
      const std::size_t replaced = diagonal + (Lower(letter) == Lower(b[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string ToLower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), Lower);
  return result;
}

std::string ToUpper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), Upper);
  return result;
}

bool EqualsIgnoreCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, Lower, Lower);
}

bool StartsWithIgnoreCase(std::string_view text, std::string_view prefix) {
  return EqualsIgnoreCase(text.substr(0, prefix.size()), prefix);
}

bool LessIgnoreCase::operator()(std::string_view a, std::string_view b) const {
  return std::ranges::lexicographical_compare(a, b, {}, Lower, Lower);
}

std::vector<std::string> SplitList(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (const auto part : std::views::split(text, separator)) {
    const std::string_view item = Trim({part.begin(), part.end()});
    if (!item.empty()) items.emplace_back(item);
  }
  return items;
}

std::optional<std::string> Nearest(std::string_view text,
                                   const std::vector<std::string>& candidates,
                                   std::size_t max_edits) {
  std::optional<std::string> nearest;
  std::size_t to_beat = max_edits + 1;
  for (const std::string& candidate : candidates) {
    const auto [shorter, longer] = std::minmax({text.size(), candidate.size()});
    if (longer - shorter >= to_beat) continue;
    if (const std::size_t edits = EditDistance(text, candidate); edits < to_beat) {
      to_beat = edits;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string Shortened(std::string_view text, std::size_t max_bytes) {
  std::size_t kept = std::min(text.size(), max_bytes);
  // Back up to the start of a UTF-8 character.
  while (kept > 0 && kept < text.size() && (text[kept] & 0xC0) == 0x80) --kept;
  return std::string(text.substr(0, kept)) + (kept < text.size() ? "..." : "");
}

std::string Printable(std::string_view text, std::size_t max_bytes) {
  std::string result;
  for (const char c : Shortened(text, max_bytes)) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\n') {
      result += "\\n";
    } else if (byte < 0x20 || byte == 0x7F) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

}  // namespace foxtail
