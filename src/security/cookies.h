#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace foxtail::security {

// Signed proof that a user has signed in from an address. Every gateway with the same secret
// accepts it, from that address alone. Thread-safe.
class Cookies {
 public:
  using Time = std::chrono::system_clock::time_point;

  Cookies(const std::string& cluster_secret, std::chrono::seconds max_age);

  [[nodiscard]] std::chrono::seconds max_age() const { return max_age_; }

  // Letters, digits and dots.
  [[nodiscard]] std::string Issue(const std::string& user, const std::string& address,
                                  Time now) const;
  // Returns the user, or throws kDenied.
  [[nodiscard]] std::string Check(std::string_view cookie, const std::string& address,
                                  Time now) const;

 private:
  const std::string secret_;
  const std::chrono::seconds max_age_;
};

}  // namespace foxtail::security
