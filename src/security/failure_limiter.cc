#include "security/failure_limiter.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "security/settings.h"

namespace foxtail::security {

FailureLimiter::FailureLimiter(const Settings& settings, const Clock& clock)
    : clock_(clock),
      per_user_(kFailuresPerUser.Get(settings)),
      per_address_(kFailuresPerAddress.Get(settings)),
      window_(std::max(kFailureWindow.Get(settings), Duration(1000))) {}

FailureLimiter::Tally& FailureLimiter::TallyOf(const std::string& key) {
  Tally& tally = tallies_[key];
  if (clock_.Exceeded(tally.first_failure, window_)) tally.failed = 0;
  return tally;
}

FailureLimiter::Attempt::Attempt(FailureLimiter& limiter, const std::string& address,
                                 std::string_view name)
    : limiter_(limiter), bounds_{{address, limiter.per_address_}} {
  constexpr std::chrono::seconds kPatience{15};
  constexpr std::size_t kMaxNameBytes = 256;
  if (!name.empty()) {
    // A directory takes these spellings for one name.
    bounds_.push_back(
        {address + ' ' + ToLower(Trim(name).substr(0, kMaxNameBytes)), limiter.per_user_});
  }
  const auto has_room = [&](const Bound& bound) {
    const Tally& tally = limiter.TallyOf(bound.key);
    if (tally.failed >= bound.limit) {
      const auto left = tally.first_failure + limiter.window_ - limiter.clock_.Now();
      throw Error(ErrorKind::kLimitExceeded,
                  fmt::format("Too many failed logins from {}; try again in {} s", address,
                              std::chrono::ceil<std::chrono::seconds>(left).count()));
    }
    return tally.failed + tally.in_progress < bound.limit;
  };
  std::unique_lock lock(limiter.mutex_);
  if (!limiter.attempt_ended_.wait_for(lock, kPatience,
                                       [&] { return std::ranges::all_of(bounds_, has_room); })) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("Too many logins from {} are being checked; try again", address));
  }
  for (const Bound& bound : bounds_) ++limiter.TallyOf(bound.key).in_progress;
}

FailureLimiter::Attempt::~Attempt() {
  const std::scoped_lock lock(limiter_.mutex_);
  for (const Bound& bound : bounds_) {
    Tally& tally = limiter_.TallyOf(bound.key);
    tally.in_progress = std::max<std::int64_t>(tally.in_progress - 1, 0);
    if (failed_ && tally.failed++ == 0) tally.first_failure = limiter_.clock_.Now();
    if (tally.failed + tally.in_progress == 0) limiter_.tallies_.Erase(bound.key);
  }
  limiter_.attempt_ended_.notify_all();
}

}  // namespace foxtail::security
