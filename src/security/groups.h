#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/settings/setting.h"
#include "security/checks.h"
#include "security/recent.h"

namespace foxtail::security {

// Users' groups: those that the settings list, or else the directory's, or else the operating
// system's. Thread-safe.
class Groups {
 public:
  // `directory` may be null. `clock` must outlive this.
  Groups(const Settings& settings, const Clock& clock, std::unique_ptr<GroupSource> directory);

  // The primary one first. May block. While the directory is away, a user keeps the groups last
  // seen; for one never seen this throws, since a missing group could lift a restriction.
  [[nodiscard]] std::vector<std::string> Of(const std::string& user);

 private:
  struct Seen {
    std::vector<std::string> groups;
    TimePoint asked;
  };

  const Clock& clock_;
  const Duration memory_;
  const std::unique_ptr<GroupSource> directory_;
  std::map<std::string, std::vector<std::string>> listed_;

  std::mutex mutex_;
  Recent<Seen> seen_;
};

}  // namespace foxtail::security
