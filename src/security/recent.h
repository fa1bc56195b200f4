#pragma once

#include <cstddef>
#include <list>
#include <string>
#include <unordered_map>
#include <utility>

namespace foxtail::security {

// A map that forgets its least recently used entry when it is full. Not thread-safe.
template <typename Value>
class Recent {
 public:
  static constexpr std::size_t kMaxEntries = 100'000;

  // Null if there is none. Valid until the next change.
  [[nodiscard]] Value* Find(const std::string& key) {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return nullptr;
    entries_.splice(entries_.end(), entries_, found->second);
    return &found->second->second;
  }

  Value& operator[](const std::string& key) {
    if (Value* known = Find(key)) return *known;
    if (entries_.size() == kMaxEntries) Erase(entries_.front().first);
    const auto added = entries_.emplace(entries_.end(), key, Value());
    by_key_.emplace(key, added);
    return added->second;
  }

  void Erase(const std::string& key) {
    if (const auto found = by_key_.extract(key)) entries_.erase(found.mapped());
  }

 private:
  using Entries = std::list<std::pair<std::string, Value>>;

  Entries entries_;  // The least recently used first.
  std::unordered_map<std::string, typename Entries::iterator> by_key_;
};

}  // namespace foxtail::security
