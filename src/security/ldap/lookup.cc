#include "security/ldap/lookup.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.h"
#include "security/ldap/names.h"
#include "security/user_name.h"

namespace foxtail::security::ldap {
namespace {

constexpr const char* kAccountName = "sAMAccountName";  // Active Directory's.

std::vector<std::string> ValuesOf(const Entry& entry, std::string_view attribute) {
  const auto found = entry.attributes.find(attribute);
  return found == entry.attributes.end() ? std::vector<std::string>() : found->second;
}

[[noreturn]] void Ambiguous() {
  throw Error(ErrorKind::kDenied, "Several entries of the directory have this user's name");
}

}  // namespace

std::optional<Person> Lookup::Find(std::string_view name) {
  const std::optional<Entry> entry = FindEntry(name);
  if (!entry) return std::nullopt;
  const std::string spelled = NameOf(*entry);
  if (!IsUserName(spelled)) {
    throw Error(ErrorKind::kDenied, fmt::format("{} has no usable name", Printable(entry->dn)));
  }
  if (!EqualsIgnoreCase(spelled, name)) {
    const std::optional<Entry> owner = FindEntry(spelled);
    if (!owner || owner->dn != entry->dn) Ambiguous();
  }
  return Person{.dn = entry->dn,
                .name = ToLower(spelled),
                .spelled = spelled,
                .member_of = ValuesOf(*entry, layout_.member_of_attribute)};
}

std::vector<std::string> Lookup::GroupsOf(const Person& person) {
  std::set<std::string, LessIgnoreCase> names;
  const auto add = [&](const std::string& dn) {
    if (const auto steps = ParseDn(dn)) names.insert(steps->front().value);
  };
  for (const std::string& base : layout_.group_bases) {
    if (!layout_.member_of_attribute.empty()) {
      for (const std::string& dn : person.member_of) {
        if (IsUnder(dn, base)) add(dn);
      }
      continue;
    }
    const std::string filter =
        fmt::format("(&{}{})", Equals("objectClass", layout_.group_class), ListsAsMember(person));
    const Found found = Search({.base = base, .filter = filter, .max_entries = kMaxGroups});
    if (!found.complete) {
      throw Error(ErrorKind::kUnavailable,
                  fmt::format("{} has more groups than one search gives", Printable(person.name)));
    }
    for (const Entry& group : found.entries) add(group.dn);
  }
  return {names.begin(), names.end()};
}

bool Lookup::Matches(const Person& person, std::string_view query) {
  std::string filter = query.starts_with('(') ? std::string(query) : fmt::format("({})", query);
  const std::string name = EscapeForFilter(person.spelled);
  for (std::size_t at = 0; (at = filter.find("%s", at)) != std::string::npos; at += name.size()) {
    filter.replace(at, 2, name);
  }
  if (IsUnder(person.dn, layout_.base) &&
      !Search({.base = person.dn, .descends = false, .filter = filter}).entries.empty()) {
    return true;
  }
  const std::string of_groups = fmt::format("(&{}{})", filter, ListsAsMember(person));
  if (!Search({.base = layout_.base, .filter = of_groups}).entries.empty()) return true;
  if (query.find("%s") == std::string_view::npos) return false;
  const Found found = Search({.base = layout_.base, .filter = filter, .max_entries = 2});
  return found.complete && found.entries.size() == 1;
}

Found Lookup::Search(const Query& query) {
  Found found = connection_.Search(query);
  if (!found.base_is_visible && reader_ == Reader::kGateway) {
    throw Error(ErrorKind::kUnavailable,
                fmt::format("{} does not exist there, or is hidden from the gateway; check the "
                            "bases and binddn",
                            Printable(query.base)));
  }
  return found;
}

std::optional<Entry> Lookup::FindEntry(std::string_view name) {
  Query query{.attributes = {kAccountName, "uid"}, .max_entries = 2};
  for (const Pattern& pattern : layout_.users) query.attributes.push_back(pattern.attribute);
  if (!layout_.member_of_attribute.empty()) query.attributes.push_back(layout_.member_of_attribute);
  const std::string by_login_name = fmt::format(
      "(&(|(objectClass=person)(objectClass=user)(objectClass=inetOrgPerson))(|{}{}{}))",
      Equals("uid", name), Equals(kAccountName, name),
      Equals("userPrincipalName", layout_.Principal(name)));

  for (const bool by_pattern : {true, false}) {
    std::map<std::string, Entry> by_dn;  // Bases may overlap.
    for (const Pattern& pattern : layout_.users) {
      query.base = pattern.base;
      query.filter = by_pattern ? Equals(pattern.attribute, name) : by_login_name;
      const Found found = Search(query);
      for (const Entry& entry : found.entries) by_dn.emplace(entry.dn, entry);
      if (!found.complete || by_dn.size() > 1) Ambiguous();
    }
    if (!by_dn.empty()) return std::move(by_dn.begin()->second);
  }
  return std::nullopt;
}

std::string Lookup::NameOf(const Entry& entry) const {
  std::vector<std::string> names = ValuesOf(entry, kAccountName);
  const auto steps = ParseDn(entry.dn);
  for (const Pattern& pattern : layout_.users) {
    if (names.empty() && steps && EqualsIgnoreCase(steps->front().attribute, pattern.attribute)) {
      return steps->front().value;
    }
  }
  for (const Pattern& pattern : layout_.users) {
    if (names.empty()) names = ValuesOf(entry, pattern.attribute);
  }
  if (names.empty()) names = ValuesOf(entry, "uid");
  return names.empty() ? "" : std::ranges::min(names, LessIgnoreCase());
}

std::string Lookup::ListsAsMember(const Person& person) const {
  std::string by_dn = Equals(layout_.member_attribute, person.dn);
  // A name that reads as someone's DN must not get their groups.
  if (person.spelled.find('=') != std::string::npos) return by_dn;
  return fmt::format("(|{}{})", by_dn, Equals(layout_.member_attribute, person.spelled));
}

}  // namespace foxtail::security::ldap
