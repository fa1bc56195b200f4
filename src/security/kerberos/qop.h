#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace foxtail::security::kerberos {

// SASL's qualities of protection, as the bits of RFC 4752. A higher bit is a stronger one.
struct QopSet {
  static constexpr std::uint8_t kAuth = 1;
  static constexpr std::uint8_t kIntegrity = 2;
  static constexpr std::uint8_t kConfidentiality = 4;

  // auth, auth-int and auth-conf, between commas. Throws Error.
  [[nodiscard]] static QopSet Parse(std::string_view names);
  [[nodiscard]] std::string ToString() const;

  std::uint8_t bits = kAuth | kIntegrity | kConfidentiality;
};

}  // namespace foxtail::security::kerberos
