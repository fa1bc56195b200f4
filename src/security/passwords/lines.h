#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The text of a password file: USER:HASH lines, blank lines, and comments that start with #. It is
// UTF-8, or UTF-16 with a byte order mark, with any line endings.
namespace foxtail::security::passwords {

inline constexpr std::size_t kMaxFileBytes = 1 << 20;

struct Accounts {
  // Without the users that a fault concerns.
  std::map<std::string, std::string, std::less<>> hashes;
  // Each starts with "line N: ". None quotes its line, which may hold a password.
  std::vector<std::string> faults;
};

[[nodiscard]] Accounts ParseAccounts(std::string_view bytes);

// Throws Error unless a line can have this name.
void CheckName(std::string_view user);

// The text, in UTF-8, with the user's line set or, with no hash, removed. Other lines stay as they
// are. Throws Error if there is no such user to remove.
[[nodiscard]] std::string WithAccount(std::string_view bytes, std::string_view user,
                                      const std::optional<std::string>& hash);

}  // namespace foxtail::security::passwords
