#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// UTF-8, a character at a time. Inline, because callers run these over every byte of their input.
namespace foxtail {

struct Utf8Character {
  char32_t code;
  std::size_t length;  // In bytes.
};

// Whether `code` is a character: within Unicode, and not half of a surrogate pair.
[[nodiscard]] constexpr bool IsUnicodeScalar(char32_t code) {
  return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF);
}

[[nodiscard]] constexpr std::size_t Utf8Length(char32_t code) {
  if (code < 0x80) return 1;
  if (code < 0x800) return 2;
  return code < 0x10000 ? 3 : 4;
}

// The character that `text` starts with; nothing if `text` is empty or starts with invalid bytes.
[[nodiscard]] inline std::optional<Utf8Character> DecodeUtf8(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return Utf8Character{lead, 1};

  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return std::nullopt;
  char32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return std::nullopt;
    code = (code << 6) | static_cast<char32_t>(next & 0x3F);
  }
  if (!IsUnicodeScalar(code) || Utf8Length(code) != length) return std::nullopt;
  return Utf8Character{code, length};
}

// `code` must be a Unicode scalar.
inline void AppendUtf8(char32_t code, std::string& out) {
  constexpr char32_t kLeads[] = {0x00, 0xC0, 0xE0, 0xF0};
  std::size_t tail = Utf8Length(code) - 1;
  out += static_cast<char>(kLeads[tail] | (code >> (6 * tail)));
  while (tail-- > 0) out += static_cast<char>(0x80 | ((code >> (6 * tail)) & 0x3F));
}

// The offset of the first byte that is not part of a valid character.
[[nodiscard]] inline std::optional<std::size_t> FindInvalidUtf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::optional<Utf8Character> character = DecodeUtf8(text.substr(at));
    if (!character) return at;
    at += character->length;
  }
  return std::nullopt;
}

}  // namespace foxtail
