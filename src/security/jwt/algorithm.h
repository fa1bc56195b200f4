#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace foxtail::security::jwt {

enum class Scheme : std::uint8_t { kPkcs1, kPss, kEcdsa, kEdDsa };

// A way of signing, and the keys that it goes with (RFC 7518 and RFC 8037).
struct Algorithm {
  std::string_view name;
  Scheme scheme;
  const char* digest;
  std::string_view key_type;
  std::string_view curve;
  std::size_t coordinate_bytes;
};

// There is no `none`, and nothing with a shared secret, which a public key could pass for.
inline constexpr Algorithm kAlgorithms[] = {
    {"RS256", Scheme::kPkcs1, "SHA256", "RSA", "", 0},
    {"RS384", Scheme::kPkcs1, "SHA384", "RSA", "", 0},
    {"RS512", Scheme::kPkcs1, "SHA512", "RSA", "", 0},
    {"PS256", Scheme::kPss, "SHA256", "RSA", "", 0},
    {"PS384", Scheme::kPss, "SHA384", "RSA", "", 0},
    {"PS512", Scheme::kPss, "SHA512", "RSA", "", 0},
    {"ES256", Scheme::kEcdsa, "SHA256", "EC", "P-256", 32},
    {"ES384", Scheme::kEcdsa, "SHA384", "EC", "P-384", 48},
    {"ES512", Scheme::kEcdsa, "SHA512", "EC", "P-521", 66},
    {"EdDSA", Scheme::kEdDsa, nullptr, "OKP", "Ed25519", 32},
    {"EdDSA", Scheme::kEdDsa, nullptr, "OKP", "Ed448", 57},
};

}  // namespace foxtail::security::jwt
