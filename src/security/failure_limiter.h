#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/settings/setting.h"
#include "security/recent.h"

namespace foxtail::security {

// Bounds how often sign-ins may fail, for a name at an address and for the address. No limit is
// for a name alone, or anyone could lock its owner out. Thread-safe.
class FailureLimiter {
 public:
  // One try, which counts as failed unless it is forgiven. Tries in progress count too, so sending
  // many at once gains nothing.
  class Attempt {
   public:
    // `name` may be empty. Waits briefly for a turn. Throws kLimitExceeded.
    Attempt(FailureLimiter& limiter, const std::string& address, std::string_view name);
    Attempt(const Attempt&) = delete;
    Attempt& operator=(const Attempt&) = delete;
    ~Attempt();

    void Forgive() { failed_ = false; }

   private:
    struct Bound {
      std::string key;
      std::int64_t limit;
    };

    FailureLimiter& limiter_;
    std::vector<Bound> bounds_;
    bool failed_ = true;
  };

  // `clock` must outlive this.
  FailureLimiter(const Settings& settings, const Clock& clock);

 private:
  struct Tally {
    std::int64_t failed = 0;
    std::int64_t in_progress = 0;
    TimePoint first_failure;
  };

  [[nodiscard]] Tally& TallyOf(const std::string& key);  // Needs mutex_.

  const Clock& clock_;
  const std::int64_t per_user_;
  const std::int64_t per_address_;
  const Duration window_;

  std::mutex mutex_;
  std::condition_variable attempt_ended_;
  Recent<Tally> tallies_;
};

}  // namespace foxtail::security
