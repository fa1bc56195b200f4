#include "security/remembered_check.h"

#include <fmt/format.h>

#include <optional>

#include "base/error.h"
#include "base/signing.h"
#include "security/settings.h"

namespace foxtail::security {

RememberedCheck::RememberedCheck(PasswordCheck& source, const Settings& settings,
                                 const Clock& clock)
    : source_(source),
      clock_(clock),
      memory_(kPasswordMemory.Get(settings)),
      grace_(kOutageGrace.Get(settings)),
      secret_(NewSecret()) {}

std::string RememberedCheck::Check(std::string_view user, std::string_view password) {
  const std::string key = Sign(secret_, fmt::format("{} {}{}", user.size(), user, password));
  const TimePoint now = clock_.Now();
  std::optional<std::string> fallback;
  {
    const std::scoped_lock lock(mutex_);
    if (Success* known = successes_.Find(key)) {
      const bool in_grace = now - known->confirmed < grace_;
      if (now - (in_grace ? known->asked : known->confirmed) < memory_) return known->user;
      if (in_grace) fallback = known->user;
      known->asked = now;
    }
  }
  try {
    std::string name = source_.Check(user, password);
    const std::scoped_lock lock(mutex_);
    successes_[key] = {name, now, now};
    return name;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::kUnavailable && fallback) return *fallback;
    const std::scoped_lock lock(mutex_);
    successes_.Erase(key);
    throw;
  }
}

}  // namespace foxtail::security
