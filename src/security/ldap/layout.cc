#include "security/ldap/layout.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "security/ldap/names.h"
#include "security/ldap/settings.h"

namespace foxtail::security::ldap {
namespace {

using TextSetting = Setting<std::string>;

[[noreturn]] void Reject(const TextSetting& setting, std::string_view value,
                         std::string_view expected) {
  throw Error(ErrorKind::kInvalidInput, fmt::format("Bad value '{}' for {}: expected {}",
                                                    Printable(value), setting.key(), expected));
}

[[noreturn]] void Lacks(const TextSetting& needing, const TextSetting& needed) {
  throw Error(ErrorKind::kInvalidInput, fmt::format("{} needs {}", needing.key(), needed.key()));
}

// A setting that holds a name of the schema's, or of the domain.
std::string ReadName(const TextSetting& setting, const Settings& settings,
                     std::string_view punctuation = "-.") {
  std::string name = setting.Get(settings);
  const auto fits = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           punctuation.find(c) != std::string_view::npos;
  };
  if (!std::ranges::all_of(name, fits)) Reject(setting, name, "one name");
  return name;
}

std::string ReadBase(const Settings& settings, const std::string& domain) {
  std::string base = kBaseDn.Get(settings);
  if (base.empty() && !domain.empty()) {
    return fmt::format("dc={}", fmt::join(SplitList(domain, '.'), ",dc="));
  }
  if (!base.empty() && !ParseDn(base)) Reject(kBaseDn, base, "a DN, such as dc=example,dc=com");
  return base;
}

Pattern ParsePattern(const TextSetting& setting, const std::string& text) {
  const auto steps = ParseDn(text);
  const std::size_t comma = text.find(',');
  if (!steps || steps->front().value != "%s" || comma == std::string::npos ||
      text.rfind("%s") > comma || text.find('+') < comma) {
    Reject(setting, text, "ATTRIBUTE=%s,BASE, with colons between several");
  }
  return {steps->front().attribute, std::string(Trim(std::string_view(text).substr(comma + 1)))};
}

}  // namespace

Layout::Layout(const Settings& settings)
    : domain(ReadName(kDomain, settings, "-._")),
      base(ReadBase(settings, domain)),
      group_class(ReadName(kGroupClassKey, settings)),
      // The colons are for a matching rule, such as Active Directory's for nested groups.
      member_attribute(ReadName(kGroupMembershipKey, settings, "-.:")),
      member_of_attribute(ReadName(kUserMembershipKey, settings)) {
  for (const std::string& text : SplitList(kUserDnPattern.Get(settings), ':')) {
    users.push_back(ParsePattern(kUserDnPattern, text));
  }
  if (users.empty() && !base.empty()) users.push_back({ReadName(kGuidKey, settings), base});
  if (users.empty()) {
    throw Error(ErrorKind::kInvalidInput, fmt::format("LDAP needs {}, {} or {}", kBaseDn.key(),
                                                      kUserDnPattern.key(), kDomain.key()));
  }

  for (const std::string& text : SplitList(kGroupDnPattern.Get(settings), ':')) {
    const bool is_base = text.find("%s") == std::string::npos && ParseDn(text);
    group_bases.push_back(is_base ? text : ParsePattern(kGroupDnPattern, text).base);
  }
  if (group_bases.empty() && !base.empty()) group_bases.push_back(base);

  for (const TextSetting* setting : {&kGroupFilter, &kUserMembershipKey}) {
    if (group_bases.empty() && !setting->Get(settings).empty()) Lacks(*setting, kGroupDnPattern);
  }
  if (base.empty() && !kCustomQuery.Get(settings).empty()) Lacks(kCustomQuery, kBaseDn);
  const bool has_account = !kBindDn.Get(settings).empty();
  const bool has_password = !kBindPassword.Get(settings).empty();
  if (has_account && !has_password) Lacks(kBindDn, kBindPassword);
  if (has_password && !has_account) Lacks(kBindPassword, kBindDn);
}

std::string Layout::Principal(std::string_view name) const {
  if (domain.empty() || name.find('@') != std::string_view::npos) return std::string(name);
  return fmt::format("{}@{}", name, domain);
}

std::vector<std::string> Layout::BindNames(std::string_view name) const {
  std::vector<std::string> names;
  if (!domain.empty() || name.find('@') != std::string_view::npos) names.push_back(Principal(name));
  if (!domain.empty()) return names;
  for (const Pattern& pattern : users) {
    names.push_back(fmt::format("{}={},{}", pattern.attribute, EscapeForDn(name), pattern.base));
  }
  return names;
}

}  // namespace foxtail::security::ldap
