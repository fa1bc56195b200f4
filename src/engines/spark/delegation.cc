#include "engines/spark/delegation.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "engines/spark/acting_settings.h"

namespace foxtail::engines::spark {
namespace {

constexpr Duration kShortestInterval{1000};

}  // namespace

Delegation::Delegation(const Settings& settings, const Clock& clock, Fetch fetch)
    : clock_(clock),
      interval_(std::max(kTokenInterval.Get(settings), kShortestInterval)),
      retry_wait_(std::max(kTokenRetry.Get(settings), kShortestInterval)),
      fetch_(std::move(fetch)) {}

std::optional<Delegation::Held> Delegation::Fresh(const std::string& user) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(held_,
                [&](const auto& each) { return clock_.Exceeded(each.second.fetched, interval_); });
  const auto found = held_.find(user);
  return found == held_.end() ? std::nullopt : std::optional(found->second);
}

std::map<std::string, Delegation::Held> Delegation::Obtain(const std::set<std::string>& users,
                                                           const std::stop_token& stop) {
  constexpr Duration kPause{50};
  std::map<std::string, Held> tokens;
  std::set<std::string> missing = users;
  std::unique_lock turn(fetching_, std::defer_lock);
  while (true) {
    std::erase_if(missing, [&](const std::string& user) {
      const std::optional<Held> held = Fresh(user);
      if (held) tokens[user] = *held;
      return held.has_value();
    });
    if (missing.empty()) return tokens;
    if (turn) break;
    if (stop.stop_requested()) throw Error(ErrorKind::kCancelled, "It was waiting for tokens");
    std::ignore = turn.try_lock_for(kPause);
  }
  const auto fetched = fetch_(missing, stop);
  const std::scoped_lock lock(mutex_);
  for (const auto& [user, each] : fetched) {
    tokens[user] = {each, clock_.Now()};
    if (each.failure.empty()) held_[user] = tokens[user];
  }
  return tokens;
}

std::string Delegation::TokensOf(const std::string& user, const std::stop_token& stop) {
  FetchedTokens tokens = Obtain({user}, stop).at(user).tokens;
  if (tokens.failure.empty()) return std::move(tokens.file);
  throw Error(ErrorKind::kUnavailable,
              fmt::format("The gateway cannot get Hadoop's delegation tokens for {}: {}",
                          user.empty() ? "itself" : Printable(user), tokens.failure));
}

// It is due at once: its launch took time, or was an earlier gateway's.
void Delegation::Follow(const std::string& user, const std::shared_ptr<Engine>& engine) {
  const std::scoped_lock lock(mutex_);
  followers_.push_back({user, engine, clock_.Now()});
}

void Delegation::Renew(const std::stop_token& stop) {
  std::vector<Follower*> due;
  std::set<std::string> users;
  std::unique_lock lock(mutex_);
  followers_.remove_if([](const Follower& follower) { return follower.engine.expired(); });
  for (Follower& follower : followers_) {
    if (follower.due > clock_.Now()) continue;
    due.push_back(&follower);
    users.insert(follower.user);
  }
  lock.unlock();

  std::map<std::string, Held> tokens;
  try {
    tokens = Obtain(users, stop);
  } catch (const Error& error) {
    for (const std::string& user : users) tokens[user].tokens.failure = error.what();
  }
  for (Follower* follower : due) {
    const Held& held = tokens.at(follower->user);
    const std::shared_ptr<Engine> engine = follower->engine.lock();
    if (!engine || stop.stop_requested()) continue;
    try {
      if (!held.tokens.failure.empty()) throw Error(ErrorKind::kUnavailable, held.tokens.failure);
      if (!held.tokens.file.empty()) engine->GiveTokens(held.tokens.file);
      follower->due = held.fetched + interval_;
    } catch (const Error& error) {
      LogWarning("An engine of {} keeps its old delegation tokens: {}", Printable(follower->user),
                 Printable(error.what(), 1000));
      follower->due = clock_.Now() + retry_wait_;
    }
  }
}

}  // namespace foxtail::engines::spark
