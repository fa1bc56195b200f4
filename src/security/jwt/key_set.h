#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "security/jwt/key.h"

namespace foxtail::security::jwt {

inline constexpr std::size_t kMaxKeySetBytes = 1 << 20;
inline constexpr std::size_t kMaxKeys = 100;

struct KeySet {
  std::vector<Key> keys;
  // Why each of the other signing keys is left out. Those for encryption are not mentioned.
  std::vector<std::string> faults;
};

// Reads a JWKS (RFC 7517), in UTF-8, or UTF-16 with a byte order mark. Throws Error.
[[nodiscard]] KeySet ParseKeySet(std::string_view bytes);

}  // namespace foxtail::security::jwt
