#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Hashes in the form of crypt(5). Thread-safe.
namespace foxtail::security::passwords {

inline constexpr std::size_t kMaxPasswordBytes = 511;

// Why this is not a whole hash of an accepted kind and cost, in words that show none of it.
[[nodiscard]] std::optional<std::string> FaultOfHash(std::string_view hash);

// Why no hash may stand for this password.
[[nodiscard]] std::optional<std::string> FaultOfPassword(std::string_view password);

// With yescrypt and a new salt. Throws Error, as for a password with a fault.
[[nodiscard]] std::string Hash(std::string_view password);

// `hash` must have no fault. A password longer than bcrypt reads never matches bcrypt's hash.
[[nodiscard]] bool Matches(std::string_view password, const std::string& hash);

}  // namespace foxtail::security::passwords
