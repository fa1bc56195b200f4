#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace foxtail::cli {

// Makes the C library read and measure text as UTF-8. Call it before any thread starts.
void UseUtf8Locale();

// `text` with all that a terminal would act on written as an escape: control characters, marks that
// reverse the direction of writing, and invalid bytes. Line feeds stay.
[[nodiscard]] std::string ForTerminal(std::string_view text);

// Whether ForTerminal escapes the character, or it is a line feed.
[[nodiscard]] bool IsControl(char32_t code);

// How many columns one line from ForTerminal takes.
[[nodiscard]] std::size_t DisplayWidth(std::string_view line);

}  // namespace foxtail::cli
