#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/settings/setting.h"

namespace foxtail::security::ldap {

// "attribute=%s,base".
struct Pattern {
  std::string attribute;
  std::string base;
};

// What the settings say about the directory's entries.
struct Layout {
  // Throws Error if they are unusable.
  explicit Layout(const Settings& settings);

  // `name` with the domain, unless it has one already or none is set.
  [[nodiscard]] std::string Principal(std::string_view name) const;
  // The names to try in a bind, for a user whose entry is not known yet.
  [[nodiscard]] std::vector<std::string> BindNames(std::string_view name) const;

  std::string domain;
  std::string base;  // May be empty if there are patterns.
  std::vector<Pattern> users;
  std::vector<std::string> group_bases;
  std::string group_class;
  std::string member_attribute;
  std::string member_of_attribute;  // May be empty.
};

}  // namespace foxtail::security::ldap
