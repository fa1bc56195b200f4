#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "base/clock.h"
#include "security/jwt/key_set.h"
#include "security/jwt/key_source.h"
#include "security/jwt/token.h"

namespace foxtail::security::jwt {

// The issuer's keys, read again when a token finds them old or lacking. One thread reads at a time,
// and those whose key is at hand do not wait for it. Thread-safe.
class KeyCache {
 public:
  struct Intervals {
    Duration refresh;
    Duration retry;
    Duration max_age;
  };

  // A file is read at once, and must have a usable key. Throws Error.
  KeyCache(KeySource source, const Intervals& intervals, const Clock& clock);

  // The keys that fit the token's header. Fails with kUnavailable if there are none and the last
  // reading failed.
  [[nodiscard]] std::vector<Key> KeysFor(const Token& token);

 private:
  std::vector<Key> Fitting(const Token& token) const;
  void Refresh(std::unique_lock<std::mutex>& lock);
  void Adopt(KeySet set);

  const KeySource source_;
  const Intervals intervals_;
  const Clock& clock_;

  std::mutex mutex_;
  std::condition_variable reading_ended_;
  bool reading_ = false;
  bool failed_ = false;
  KeySet set_;
  TimePoint read_at_;
  std::optional<TimePoint> tried_at_;
};

}  // namespace foxtail::security::jwt
