#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "security/access/rules.h"

namespace foxtail::security::access {

inline constexpr std::size_t kMaxPolicyBytes = std::size_t{1} << 20;

// Stands for the user's name in a rule's patterns and paths.
inline constexpr std::string_view kUserVariable = "$user";

struct Audience {
  bool everyone = false;
  std::vector<std::string> users;
  std::vector<std::string> groups;
  std::vector<std::string> except_users;
  std::vector<std::string> except_groups;

  bool operator==(const Audience&) const = default;
};

struct Rule {
  enum class Kind : std::uint8_t { kAllow, kDeny, kFilter, kMask };

  Kind kind = Kind::kDeny;
  Audience audience;
  Target target;
  std::vector<Privilege> privileges;
  MaskKind mask = MaskKind::kExpression;
  std::string expression;

  bool operator==(const Rule&) const = default;
};

// What a policy file says, for all users.
struct Policy {
  std::vector<std::string> exempt;
  std::vector<Rule> rules;

  // Throws an Error that names `file` and the line.
  [[nodiscard]] static Policy Parse(const std::string& file, std::string bytes);

  // None if the user is exempt. Looks up the links in local paths.
  [[nodiscard]] std::optional<Rules> For(const std::string& user,
                                         const std::vector<std::string>& groups) const;

  bool operator==(const Policy&) const = default;
};

}  // namespace foxtail::security::access
