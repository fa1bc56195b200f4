#include "security/access/policy.h"

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/text.h"
#include "security/access/expression.h"

namespace foxtail::security::access {
namespace {

using Names = std::vector<std::string>;

// Sources of names differ on case, so a near miss counts wherever a match takes something away.
bool IsFor(const Rule& rule, const std::string& user, const Names& groups) {
  const auto has = [](const Names& named, const Names& own, bool any_case) {
    const auto same = [&](const std::string& a, const std::string& b) {
      return any_case ? EqualsIgnoreCase(a, b) : a == b;
    };
    return std::ranges::find_first_of(named, own, same) != named.end();
  };
  const Audience& to = rule.audience;
  const bool gives = rule.kind == Rule::Kind::kAllow;
  return (to.everyone || has(to.users, {user}, !gives) || has(to.groups, groups, !gives)) &&
         !has(to.except_users, {user}, gives) && !has(to.except_groups, groups, gives);
}

// Whether it cannot act as a wildcard, nor lead to another folder.
bool IsPlainName(std::string_view user) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.@";
  return !user.empty() && !user.starts_with('.') &&
         user.find_first_not_of(kPlain) == std::string_view::npos;
}

std::string WithName(std::string text, std::string_view name) {
  for (std::size_t at = 0; (at = text.find(kUserVariable, at)) != std::string::npos;) {
    text.replace(at, kUserVariable.size(), name);
    at += name.size();
  }
  return text;
}

std::string WithoutLinks(const std::string& path) {
  if (!path.starts_with('/')) return path;
  std::error_code failure;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, failure);
  return failure ? path : real.string();
}

// None if it is left with nothing to allow.
std::optional<Target> TargetFor(const Rule& rule, const std::string& user) {
  const bool is_plain = IsPlainName(user);
  const auto is_personal = [](const std::string& text) {
    return text.find(kUserVariable) != std::string::npos;
  };
  Target target = rule.target;
  if (!is_plain && rule.kind == Rule::Kind::kAllow) {
    for (Names* list : {&target.databases, &target.tables, &target.columns, &target.paths}) {
      if (std::erase_if(*list, is_personal) > 0 && list->empty()) return std::nullopt;
    }
  }
  for (Names* list : {&target.databases, &target.tables, &target.columns}) {
    for (std::string& pattern : *list) pattern = WithName(pattern, is_plain ? user : "*");
  }
  for (std::string& path : target.paths) {
    if (!is_plain && is_personal(path)) {
      path.resize(std::max<std::size_t>(path.rfind('/', path.find(kUserVariable)), 1));
    }
    path = WithoutLinks(WithName(path, user));
  }
  return target;
}

}  // namespace

std::optional<Rules> Policy::For(const std::string& user, const Names& groups) const {
  if (std::ranges::count(exempt, user) > 0) return std::nullopt;
  Rules own;
  own.user = user;
  for (const Rule& rule : rules) {
    if (!IsFor(rule, user, groups)) continue;
    std::optional<Target> target = TargetFor(rule, user);
    if (!target) continue;
    switch (rule.kind) {
      case Rule::Kind::kAllow:
        own.allow.push_back({rule.privileges, *std::move(target)});
        break;
      case Rule::Kind::kDeny:
        own.deny.push_back({rule.privileges, *std::move(target)});
        break;
      case Rule::Kind::kFilter:
        own.filters.push_back({*std::move(target), ExpressionFor(rule.expression, user)});
        break;
      case Rule::Kind::kMask:
        own.masks.push_back({*std::move(target), rule.mask, ExpressionFor(rule.expression, user)});
        break;
    }
  }
  return own;
}

}  // namespace foxtail::security::access
