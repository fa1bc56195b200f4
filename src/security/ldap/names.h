#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Distinguished names (RFC 4514) and search filters (RFC 4515), as text.
namespace foxtail::security::ldap {

// Make any text stand for itself, as a value in a filter or in a DN.
[[nodiscard]] std::string EscapeForFilter(std::string_view value);
[[nodiscard]] std::string EscapeForDn(std::string_view value);

// The filter "(attribute=value)", with the value escaped.
[[nodiscard]] std::string Equals(std::string_view attribute, std::string_view value);

// One step of a DN, unescaped. Of a step with several values, such as cn=a+sn=b, it is the first.
struct Rdn {
  std::string attribute;
  std::string value;
};

// From the entry up to the root. None if the text is empty or is not a DN.
[[nodiscard]] std::optional<std::vector<Rdn>> ParseDn(const std::string& dn);

// Whether `dn` is `base` or lies below it, whatever their spacing, escapes and ASCII case.
[[nodiscard]] bool IsUnder(const std::string& dn, const std::string& base);

}  // namespace foxtail::security::ldap
