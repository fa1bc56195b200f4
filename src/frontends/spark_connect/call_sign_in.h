#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "base/clock.h"
#include "base/signing.h"
#include "protocols/grpc_call.h"
#include "security/authenticator.h"
#include "security/recent.h"

namespace foxtail::frontends::spark_connect {

// Signs each call in. PySpark makes several calls before it reports a refusal, so a wrong password
// is refused from memory for a moment: one typing mistake counts once, here and in the directory.
// Thread-safe.
class CallSignIn {
 public:
  static constexpr Duration kRefusalMemory{10'000};

  // The references must outlive this.
  CallSignIn(security::Authenticator& authenticator, const Clock& clock)
      : authenticator_(authenticator), clock_(clock) {}

  // Empty without authentication. Throws as the Authenticator does.
  [[nodiscard]] std::string LoginOf(const protocols::GrpcServerCall& call);

 private:
  struct Refusal {
    std::optional<security::Unauthenticated> error;
    TimePoint at;
  };

  [[nodiscard]] std::string WithPassword(const security::Origin& origin, const std::string& user,
                                         const std::string& password);

  security::Authenticator& authenticator_;
  const Clock& clock_;
  const std::string secret_ = NewSecret();

  std::mutex mutex_;
  security::Recent<Refusal> refusals_;  // By a keyed hash.
};

}  // namespace foxtail::frontends::spark_connect
