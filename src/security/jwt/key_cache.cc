#include "security/jwt/key_cache.h"

#include <fmt/ranges.h>

#include <utility>

#include "base/error.h"
#include "base/log.h"

namespace foxtail::security::jwt {

KeyCache::KeyCache(KeySource source, const Intervals& intervals, const Clock& clock)
    : source_(std::move(source)), intervals_(intervals), clock_(clock) {
  if (!source_.is_file) return;
  const std::string bytes = source_.read();
  try {
    KeySet set = ParseKeySet(bytes);
    if (set.keys.empty()) {
      set.faults.insert(set.faults.begin(), "it has no usable key");
      throw Error(ErrorKind::kInvalidInput, fmt::format("{}", fmt::join(set.faults, "; ")));
    }
    Adopt(std::move(set));
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("{}: {}", source_.name, error.what()));
  }
}

std::vector<Key> KeyCache::KeysFor(const Token& token) {
  std::unique_lock lock(mutex_);
  const bool lacking = Fitting(token).empty();
  const TimePoint now = clock_.Now();
  if (reading_) {
    const std::optional<TimePoint> before = tried_at_;
    if (lacking) reading_ended_.wait(lock, [&] { return !reading_ || tried_at_ != before; });
  } else if ((lacking || now - read_at_ >= intervals_.refresh) &&
             (!tried_at_ || now - *tried_at_ >= intervals_.retry)) {
    Refresh(lock);
  }
  std::vector<Key> keys = Fitting(token);
  if (keys.empty() && failed_) {
    throw Error(
        ErrorKind::kUnavailable,
        "The keys of the identity provider are unavailable; the gateway's log has the cause");
  }
  return keys;
}

std::vector<Key> KeyCache::Fitting(const Token& token) const {
  std::vector<Key> keys;
  if (clock_.Now() - read_at_ >= intervals_.max_age) return keys;
  for (const Key& key : set_.keys) {
    if (key.Fits(token.algorithm, token.key_id)) keys.push_back(key);
  }
  return keys;
}

void KeyCache::Refresh(std::unique_lock<std::mutex>& lock) {
  reading_ = true;
  lock.unlock();
  std::optional<KeySet> set;
  try {
    set = ParseKeySet(source_.read());
  } catch (const std::exception& error) {
    LogWarning("Cannot read the keys at {}: {}", source_.name, error.what());
  }
  lock.lock();
  reading_ = false;
  reading_ended_.notify_all();
  tried_at_ = clock_.Now();
  failed_ = !set;
  if (set) Adopt(std::move(*set));
}

void KeyCache::Adopt(KeySet set) {
  if (set.faults != set_.faults) {
    for (const std::string& fault : set.faults) LogWarning("{}: ignoring {}", source_.name, fault);
  }
  set_ = std::move(set);
  read_at_ = clock_.Now();
}

}  // namespace foxtail::security::jwt
