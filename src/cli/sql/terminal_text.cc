#include "cli/sql/terminal_text.h"

#include <fmt/format.h>
#include <langinfo.h>

#include <clocale>
#include <cstdint>
#include <cwchar>

#include "base/utf8.h"

namespace foxtail::cli {

void UseUtf8Locale() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread.
  for (const char* name : {"", "C.UTF-8", "en_US.UTF-8"}) {
    if (std::setlocale(LC_CTYPE, name) && std::string_view(nl_langinfo(CODESET)) == "UTF-8") return;
  }
  // NOLINTEND(concurrency-mt-unsafe)
}

bool IsControl(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string ForTerminal(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::optional<Utf8Character> character = DecodeUtf8(text);
    const std::size_t length = character ? character->length : 1;
    if (character && (!IsControl(character->code) || character->code == '\n')) {
      shown += text.substr(0, length);
    } else if (text.front() == '\t' || text.front() == '\r') {
      shown += text.front() == '\t' ? "\\t" : "\\r";
    } else if (length == 1) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else {
      shown += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(character->code));
    }
    text.remove_prefix(length);
  }
  return shown;
}

std::size_t DisplayWidth(std::string_view line) {
  std::size_t width = 0;
  while (const std::optional<Utf8Character> character = DecodeUtf8(line)) {
    const int columns = character->length == 1 ? 1 : wcwidth(static_cast<wchar_t>(character->code));
    width += columns < 0 ? 1 : static_cast<std::size_t>(columns);
    line.remove_prefix(character->length);
  }
  return width;
}

}  // namespace foxtail::cli
