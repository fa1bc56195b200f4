#include "gateway/admission.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "gateway/settings.h"

namespace foxtail::gateway {
namespace {

struct Rule {
  std::pair<std::string, std::string> group;
  const Setting<std::int64_t>& limit;
};

std::array<Rule, 4> RulesFor(const Identity& identity) {
  return {{{{"", ""}, kMaxSessions},
           {{identity.user, ""}, kMaxSessionsPerUser},
           {{"", identity.address}, kMaxSessionsPerAddress},
           {{identity.user, identity.address}, kMaxSessionsPerUserAddress}}};
}

bool Contains(const std::vector<std::string>& list, const std::string& item) {
  return std::ranges::find(list, item) != list.end();
}

void CheckUserName(const std::string& name) {
  constexpr std::size_t kMaxBytes = 256;
  if (name.empty() || Printable(name, kMaxBytes) != name || Trim(name) != name) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("'{}' is not a user name, which is 1 to {} bytes with no control "
                            "characters and no spaces around it",
                            Printable(name), kMaxBytes));
  }
}

}  // namespace

Admission::Admission(const Settings& settings)
    : settings_(settings),
      unlimited_users_(kUnlimitedUsers.Get(settings)),
      denied_users_(kDeniedUsers.Get(settings)),
      denied_addresses_(kDeniedAddresses.Get(settings)) {}

void Admission::Admit(const Identity& identity) {
  for (const std::string& name : {identity.login, identity.user}) {
    CheckUserName(name);
    if (Contains(denied_users_, name)) {
      throw Error(ErrorKind::kDenied,
                  fmt::format("User {} may not connect ({})", name, kDeniedUsers.key()));
    }
  }
  if (Contains(denied_addresses_, identity.address)) {
    throw Error(ErrorKind::kDenied, fmt::format("Connections from {} are not allowed ({})",
                                                identity.address, kDeniedAddresses.key()));
  }

  const auto rules = RulesFor(identity);
  const bool unlimited = Contains(unlimited_users_, identity.user);
  const std::scoped_lock lock(mutex_);
  for (const Rule& rule : rules) {
    const std::int64_t limit = rule.limit.Get(settings_);
    const auto open = sessions_.find(rule.group);
    const bool applies = limit > 0 && (!unlimited || &rule.limit == &kMaxSessions);
    if (applies && open != sessions_.end() && open->second >= limit) {
      throw Error(ErrorKind::kLimitExceeded,
                  fmt::format("The limit of {} open sessions is reached ({}) for {} at {}", limit,
                              rule.limit.key(), identity.user, identity.address));
    }
  }
  for (const Rule& rule : rules) ++sessions_[rule.group];
}

void Admission::Release(const Identity& identity) {
  const std::scoped_lock lock(mutex_);
  for (const Rule& rule : RulesFor(identity)) {
    if (--sessions_[rule.group] == 0) sessions_.erase(rule.group);
  }
}

}  // namespace foxtail::gateway
