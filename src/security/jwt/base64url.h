#pragma once

#include <optional>
#include <string>
#include <string_view>

// The base 64 of JOSE (RFC 7515): with - and _, and without padding.
namespace foxtail::security::jwt {

[[nodiscard]] std::string EncodeBase64Url(std::string_view bytes);

// None unless `text` is exactly what encoding gives, so that a token has one spelling.
[[nodiscard]] std::optional<std::string> DecodeBase64Url(std::string_view text);

}  // namespace foxtail::security::jwt
