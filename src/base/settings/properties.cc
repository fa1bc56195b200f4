#include "base/settings/properties.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <cstdint>

#include "base/error.h"
#include "base/text.h"

namespace foxtail {
namespace {

using boost::locale::conv::utf_to_utf;

constexpr std::string_view kBlanks = " \t\f";

[[noreturn]] void Reject(std::size_t line, std::string_view why) {
  throw Error(ErrorKind::kInvalidInput, fmt::format("line {}: {}", line, why));
}

std::string_view SkipBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return SkipBlanks(line);
}

bool EndsWithOpenEscape(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

// A run of \uXXXX, taken together because two of them may make one character.
std::string TakeUnicodeEscapes(std::string_view& text, std::size_t line) {
  std::u16string units;
  for (; text.starts_with("\\u"); text.remove_prefix(6)) {
    std::uint16_t unit = 0;
    if (text.size() < 6 ||
        std::from_chars(&text[2], text.data() + 6, unit, 16).ptr != text.data() + 6) {
      Reject(line, "\\u needs four hexadecimal digits; write \\\\ for a backslash");
    }
    units += static_cast<char16_t>(unit);
  }
  return utf_to_utf<char>(units);
}

// Takes text up to the first of `stops` that is not escaped.
std::string TakeUnescaped(std::string_view& text, std::string_view stops, std::size_t line) {
  constexpr std::string_view kLetters = "tnrf";
  constexpr std::string_view kControls = "\t\n\r\f";
  std::string result;
  while (!text.empty() && stops.find(text.front()) == std::string_view::npos) {
    if (text.starts_with("\\u")) {
      result += TakeUnicodeEscapes(text, line);
    } else if (text.front() == '\\' && text.size() > 1) {
      const std::size_t letter = kLetters.find(text[1]);
      result += letter == std::string_view::npos ? text[1] : kControls[letter];
      text.remove_prefix(2);
    } else {
      result += text.front();
      text.remove_prefix(1);
    }
  }
  return result;
}

Property ParseEntry(std::string_view text, std::size_t line) {
  if (text.find('\0') != std::string_view::npos || utf_to_utf<char>(std::string(text)) != text) {
    Reject(line, "this is not UTF-8 text; save the file as UTF-8");
  }
  std::string key = TakeUnescaped(text, "=: \t\f", line);
  if (text.empty()) Reject(line, fmt::format("'{}' has no value; write KEY=VALUE", Printable(key)));
  text = SkipBlanks(text);
  if (text.starts_with('=') || text.starts_with(':')) text.remove_prefix(1);
  return {.key = std::move(key),
          .value = std::string(Trim(TakeUnescaped(text, "", line))),
          .line = line};
}

}  // namespace

std::string ToUtf8(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return std::string(bytes.substr(3));
  const bool little_endian = bytes.starts_with("\xFF\xFE");
  if (!little_endian && !bytes.starts_with("\xFE\xFF")) return std::string(bytes);
  std::u16string units;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    const auto high = static_cast<std::uint8_t>(bytes[little_endian ? i + 1 : i]);
    const auto low = static_cast<std::uint8_t>(bytes[little_endian ? i : i + 1]);
    units += static_cast<char16_t>(high << 8 | low);
  }
  return utf_to_utf<char>(units);
}

std::vector<Property> ParseProperties(std::string_view bytes) {
  const std::string utf8 = ToUtf8(bytes);
  std::string_view text = utf8;
  std::vector<Property> properties;
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = TakeLine(text);
    if (line.empty() || line.front() == '#' || line.front() == '!') continue;
    const std::size_t first_number = number;
    std::string entry(line);
    for (; EndsWithOpenEscape(line); ++number) {
      entry.pop_back();
      line = TakeLine(text);
      entry += line;
    }
    properties.push_back(ParseEntry(entry, first_number));
  }
  return properties;
}

}  // namespace foxtail
