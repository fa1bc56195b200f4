#pragma once

#include <mutex>
#include <string>

#include "base/clock.h"
#include "base/settings/setting.h"
#include "security/checks.h"
#include "security/recent.h"

namespace foxtail::security {

// Stands before the directory for clients that send their password with every request. It spares
// the directory most of those, and lets their sessions go on while it is away. Only keyed hashes
// are kept.
class RememberedCheck final : public PasswordCheck {
 public:
  // `source` and `clock` must outlive this.
  RememberedCheck(PasswordCheck& source, const Settings& settings, const Clock& clock);

  [[nodiscard]] std::string Check(std::string_view user, std::string_view password) override;

 private:
  struct Success {
    std::string user;
    TimePoint confirmed;
    TimePoint asked;
  };

  PasswordCheck& source_;
  const Clock& clock_;
  const Duration memory_;
  const Duration grace_;
  const std::string secret_;

  std::mutex mutex_;
  Recent<Success> successes_;
};

}  // namespace foxtail::security
