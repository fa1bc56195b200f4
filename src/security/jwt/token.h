#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"

// A JWT (RFC 7519) in the compact form of JWS. What is wrong with one throws an Error of kind
// kDenied, which quotes none of it.
namespace foxtail::security::jwt {

inline constexpr std::size_t kMaxTokenBytes = 32 << 10;

struct Token {
  std::string algorithm;  // One of kAlgorithms.
  std::string key_id;     // May be empty.
  std::string signed_text;
  std::string signature;
  std::string claims;  // Decoded, and not to be read until the signature is checked.
};

// Keys and URLs in the header are ignored.
[[nodiscard]] Token ParseToken(std::string_view text);

struct ClaimRules {
  std::string issuer;
  std::vector<std::string> audiences;
  std::string user_claim;
  Duration skew{};
};

// Returns the user's name.
[[nodiscard]] std::string CheckClaims(std::string_view claims, const ClaimRules& rules,
                                      std::chrono::system_clock::time_point now);

}  // namespace foxtail::security::jwt
