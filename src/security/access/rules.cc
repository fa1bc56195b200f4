#include "security/access/rules.h"

#include <algorithm>
#include <cstddef>
#include <span>

#include "base/text.h"

namespace foxtail::security::access {
namespace {

using Patterns = std::vector<std::string>;

constexpr std::string_view kPrivilegeNames[] = {"select", "insert", "create", "drop"};
constexpr std::string_view kMaskNames[] = {"expression", "nullify", "redact", "hash", "last4"};
constexpr Privilege kPrivileges[] = {Privilege::kSelect, Privilege::kInsert, Privilege::kCreate,
                                     Privilege::kDrop};

template <typename Enum>
std::optional<Enum> Named(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

// Only the last star needs to be tried again, so the time is at worst the product of the lengths.
bool Matches(std::string_view pattern, std::string_view name) {
  std::size_t at = 0;
  std::size_t star = std::string_view::npos;
  std::size_t resume = 0;
  for (std::size_t next = 0; next < name.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      star = at++;
      resume = next;
    } else if (EqualsIgnoreCase(pattern.substr(at, 1), name.substr(next, 1))) {
      ++at;
      ++next;
    } else if (star != std::string_view::npos) {
      at = star + 1;
      next = ++resume;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

bool AnyMatches(const Patterns& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return Matches(pattern, name); });
}

// Whether it covers the object, or could cover something in it.
bool Touches(const Target& target, const Object& object) {
  const auto fits = [](const Patterns& patterns, std::optional<std::string_view> part) {
    return patterns.empty() || !part || AnyMatches(patterns, *part);
  };
  return AnyMatches(target.databases, object.database) && fits(target.tables, object.table) &&
         fits(target.columns, object.column);
}

bool Covers(const Target& target, const Object& object) {
  return (target.tables.empty() || object.table) && (target.columns.empty() || object.column) &&
         Touches(target, object);
}

bool CoversPath(const Target& target, std::string_view path) {
  return std::ranges::any_of(target.paths, [&](const std::string& folder) {
    return path.starts_with(folder) &&
           (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
  });
}

template <typename Test>
bool AnyGrant(const std::vector<Grant>& grants, Privilege privilege, const Test& test) {
  return std::ranges::any_of(grants, [&](const Grant& grant) {
    return std::ranges::count(grant.privileges, privilege) > 0 && test(grant.target);
  });
}

// Whether a denial of select, a filter or a mask has such a target.
template <typename Test>
bool AnyRestriction(const Rules& rules, const Test& test) {
  return AnyGrant(rules.deny, Privilege::kSelect, test) ||
         std::ranges::any_of(rules.filters, test, &Filter::target) ||
         std::ranges::any_of(rules.masks, test, &Mask::target);
}

}  // namespace

std::string_view NameOf(Privilege privilege) {
  return kPrivilegeNames[static_cast<std::size_t>(privilege)];
}

std::string_view NameOf(MaskKind mask) { return kMaskNames[static_cast<std::size_t>(mask)]; }

std::optional<Privilege> PrivilegeNamed(std::string_view name) {
  return Named<Privilege>(kPrivilegeNames, name);
}

std::optional<MaskKind> MaskNamed(std::string_view name) {
  return Named<MaskKind>(kMaskNames, name);
}

bool Rules::Allows(Privilege privilege, const Object& object) const {
  const auto covers = [&](const Target& target) { return Covers(target, object); };
  return AnyGrant(allow, privilege, covers) && !AnyGrant(deny, privilege, covers);
}

bool Rules::AllowsPath(Privilege privilege, std::string_view path) const {
  const auto covers = [&](const Target& target) { return CoversPath(target, path); };
  return AnyGrant(allow, privilege, covers) && !AnyGrant(deny, privilege, covers);
}

bool Rules::Shows(const Object& object) const {
  const auto covers = [&](const Target& target) { return Covers(target, object); };
  if (object.column) {
    return Allows(Privilege::kSelect, object) ||
           (Allows(Privilege::kInsert, object) && !AnyGrant(deny, Privilege::kSelect, covers));
  }
  const auto touches = [&](const Target& target) { return Touches(target, object); };
  return std::ranges::any_of(kPrivileges, [&](Privilege privilege) {
    return AnyGrant(allow, privilege, touches) && !AnyGrant(deny, privilege, covers);
  });
}

bool Rules::SeesAllOf(std::string_view database, std::string_view table) const {
  const Object object{database, table};
  return Allows(Privilege::kSelect, object) &&
         !AnyRestriction(*this, [&](const Target& target) { return Touches(target, object); });
}

bool Rules::SeesAllOf(std::string_view database, std::string_view table,
                      const std::vector<std::string>& columns) const {
  const auto is_plain = [&](const std::string& name) {
    const Object column{database, table, name};
    return Allows(Privilege::kSelect, column) && MaskOn(column) == nullptr;
  };
  return !columns.empty() && std::ranges::all_of(columns, is_plain) &&
         FiltersOn(database, table).empty();
}

bool Rules::ReadsView(std::string_view database, std::string_view view) const {
  const auto is_view = [&](const std::string& name) { return EqualsIgnoreCase(name, view); };
  const auto names_it = [&](const Target& target) {
    return AnyMatches(target.databases, database) && std::ranges::any_of(target.tables, is_view);
  };
  return Allows(Privilege::kSelect, {database, view}) && !AnyRestriction(*this, names_it);
}

std::vector<std::string> Rules::FiltersOn(std::string_view database, std::string_view table) const {
  std::vector<std::string> expressions;
  for (const Filter& filter : filters) {
    if (Covers(filter.target, {database, table})) expressions.push_back(filter.expression);
  }
  return expressions;
}

const Mask* Rules::MaskOn(const Object& column) const {
  const auto found =
      std::ranges::find_if(masks, [&](const Mask& mask) { return Covers(mask.target, column); });
  return found == masks.end() ? nullptr : &*found;
}

}  // namespace foxtail::security::access
