#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "base/clock.h"
#include "engines/engine.h"
#include "engines/spark/token_fetch.h"

namespace foxtail::engines::spark {

// Users' delegation tokens, for launches and for engines that outlive them. Thread-safe.
class Delegation {
 public:
  using Fetch = std::function<std::map<std::string, FetchedTokens>(const std::set<std::string>&,
                                                                   const std::stop_token&)>;

  // `clock` must outlive this.
  Delegation(const Settings& settings, const Clock& clock, Fetch fetch);

  // A file of tokens that are younger than the renewal interval; empty if Hadoop needs none. May
  // block for seconds. Throws Error.
  [[nodiscard]] std::string TokensOf(const std::string& user, const std::stop_token& stop);

  // From now on, Renew() keeps its tokens fresh.
  void Follow(const std::string& user, const std::shared_ptr<Engine>& engine);

  // Sends new tokens to the engines that are due. Logs failures. Call it regularly, from one
  // thread.
  void Renew(const std::stop_token& stop);

 private:
  struct Held {
    FetchedTokens tokens;
    TimePoint fetched;
  };

  struct Follower {
    std::string user;
    std::weak_ptr<Engine> engine;
    TimePoint due;
  };

  // Fetches those that are not fresh.
  [[nodiscard]] std::map<std::string, Held> Obtain(const std::set<std::string>& users,
                                                   const std::stop_token& stop);
  [[nodiscard]] std::optional<Held> Fresh(const std::string& user);

  const Clock& clock_;
  const Duration interval_;
  const Duration retry_wait_;
  const Fetch fetch_;

  std::timed_mutex fetching_;  // One JVM at a time. Comes before mutex_.
  std::mutex mutex_;
  std::map<std::string, Held> held_;
  std::list<Follower> followers_;
};

}  // namespace foxtail::engines::spark
