#include "security/ldap/names.h"

#include <fmt/format.h>
#include <ldap.h>

#include <algorithm>
#include <memory>

#include "base/hex.h"
#include "base/text.h"

namespace foxtail::security::ldap {
namespace {

std::string Escape(std::string_view value, std::string_view special) {
  std::string escaped;
  for (const char& c : value) {
    const bool is_padding = c == ' ' && (&c == &value.front() || &c == &value.back());
    if (is_padding || c == '\0' || special.find(c) != std::string_view::npos) {
      escaped += '\\' + ToHex({&c, 1});
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace

std::string EscapeForFilter(std::string_view value) { return Escape(value, R"(*()\)"); }
std::string EscapeForDn(std::string_view value) { return Escape(value, R"("#+,;<=>\)"); }

std::string Equals(std::string_view attribute, std::string_view value) {
  return fmt::format("({}={})", attribute, EscapeForFilter(value));
}

std::optional<std::vector<Rdn>> ParseDn(const std::string& dn) {
  LDAPDN parsed = nullptr;
  if (dn.find('\0') != std::string::npos ||
      ldap_str2dn(dn.c_str(), &parsed, LDAP_DN_FORMAT_LDAP) != LDAP_SUCCESS || parsed == nullptr) {
    return std::nullopt;
  }
  const std::unique_ptr<LDAPRDN, decltype(&ldap_dnfree)> owner(parsed, ldap_dnfree);
  std::vector<Rdn> steps;
  for (LDAPRDN* step = parsed; *step != nullptr; ++step) {
    const LDAPAVA& first = ***step;
    steps.push_back({{first.la_attr.bv_val, first.la_attr.bv_val + first.la_attr.bv_len},
                     {first.la_value.bv_val, first.la_value.bv_val + first.la_value.bv_len}});
  }
  return steps;
}

bool IsUnder(const std::string& dn, const std::string& base) {
  const auto inner = ParseDn(dn);
  const auto outer = ParseDn(base);
  return inner && outer && inner->size() >= outer->size() &&
         std::equal(outer->rbegin(), outer->rend(), inner->rbegin(),
                    [](const Rdn& a, const Rdn& b) {
                      return EqualsIgnoreCase(a.attribute, b.attribute) &&
                             EqualsIgnoreCase(a.value, b.value);
                    });
}

}  // namespace foxtail::security::ldap
