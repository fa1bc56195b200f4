#include "gateway/admission.h"

#include <fmt/format.h>

#include <algorithm>

#include "gateway/settings.h"

namespace foxtail::gateway {
namespace {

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

struct Admission::Rule {
  Group group;
  const Setting<std::int64_t>* limit;
};

std::vector<Admission::Rule> Admission::RulesFor(const Identity& identity, SessionKind kind) {
  constexpr SessionKind kAny = SessionKind::kInteractive;
  const auto& [login, user, address] = identity;
  std::vector<Rule> rules = {{{kAny, "", ""}, &kMaxSessions},
                             {{kAny, user, ""}, &kMaxSessionsPerUser},
                             {{kAny, "", address}, &kMaxSessionsPerAddress},
                             {{kAny, user, address}, &kMaxSessionsPerUserAddress}};
  if (kind == SessionKind::kBatch) {
    rules.push_back({{kind, user, ""}, &kMaxBatchesPerUser});
    rules.push_back({{kind, "", address}, &kMaxBatchesPerAddress});
    rules.push_back({{kind, user, address}, &kMaxBatchesPerUserAddress});
  }
  return rules;
}

Admission::Admission(const Settings& settings) : settings_(settings) {
  for (const List* list : {&kUnlimitedUsers, &kDeniedUsers, &kDeniedAddresses}) {
    Refresh(*list, settings);
  }
}

void Admission::Refresh(const List& list, const Settings& later) {
  const std::scoped_lock lock(mutex_);
  lists_[&list] = list.Get(later);
}

bool Admission::IsOn(const List& list, const std::string& item) const {
  // A directory's names have no case.
  return std::ranges::any_of(lists_.at(&list), [&](const std::string& entry) {
    return &list == &kDeniedUsers ? EqualsIgnoreCase(entry, item) : entry == item;
  });
}

void Admission::CheckAllowed(const Identity& identity) const {
  const std::scoped_lock lock(mutex_);
  for (const std::string& name : {identity.login, identity.user}) {
    CheckUserName(name);
    if (IsOn(kDeniedUsers, name)) {
      throw Error(ErrorKind::kDenied,
                  fmt::format("User {} may not connect ({})", name, kDeniedUsers.key()));
    }
  }
  if (IsOn(kDeniedAddresses, identity.address)) {
    throw Error(ErrorKind::kDenied, fmt::format("Connections from {} are not allowed ({})",
                                                identity.address, kDeniedAddresses.key()));
  }
}

std::optional<Error> Admission::LimitReached(const Identity& identity, SessionKind kind) const {
  const bool unlimited = IsOn(kUnlimitedUsers, identity.user);
  for (const Rule& rule : RulesFor(identity, kind)) {
    const std::int64_t limit = rule.limit->Get(settings_);
    const auto open = sessions_.find(rule.group);
    const bool applies = limit > 0 && (!unlimited || rule.limit == &kMaxSessions);
    if (applies && open != sessions_.end() && open->second >= limit) {
      return Error(ErrorKind::kLimitExceeded,
                   fmt::format("The limit of {} open sessions is reached ({}) for {} at {}", limit,
                               rule.limit->key(), identity.user, identity.address));
    }
  }
  return std::nullopt;
}

void Admission::Admit(const Identity& identity) {
  CheckAllowed(identity);
  const std::scoped_lock lock(mutex_);
  if (const auto refusal = LimitReached(identity, SessionKind::kInteractive)) throw Error(*refusal);
  for (const Rule& rule : RulesFor(identity, SessionKind::kInteractive)) ++sessions_[rule.group];
}

bool Admission::AdmitBatch(const Identity& identity, bool running) {
  const std::scoped_lock lock(mutex_);
  if (!running && LimitReached(identity, SessionKind::kBatch)) return false;
  for (const Rule& rule : RulesFor(identity, SessionKind::kBatch)) ++sessions_[rule.group];
  return true;
}

void Admission::Release(const Identity& identity, SessionKind kind) {
  const std::scoped_lock lock(mutex_);
  for (const Rule& rule : RulesFor(identity, kind)) {
    if (--sessions_[rule.group] == 0) sessions_.erase(rule.group);
  }
}

}  // namespace foxtail::gateway
