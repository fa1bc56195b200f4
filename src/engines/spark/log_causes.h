#pragma once

#include <string>
#include <string_view>

// Picks from the end of a JVM's log what a client should be told.
namespace foxtail::engines::spark {

// The last errors, without stack frames and chatter. Each line starts with a line break.
[[nodiscard]] std::string LaunchCauses(std::string_view log);

// The line that says why a running engine ended, or nothing. No other line is given, since it
// might be about another user's statement.
[[nodiscard]] std::string EndingCause(std::string_view log);

// Whether `text` holds an EndingCause() that is want of memory.
[[nodiscard]] bool BlamesMemory(std::string_view text);

}  // namespace foxtail::engines::spark
