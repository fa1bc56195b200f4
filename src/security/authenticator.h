#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "security/audit.h"
#include "security/checks.h"
#include "security/cookies.h"
#include "security/failure_limiter.h"
#include "security/kerberos/acceptor.h"

namespace foxtail::security {

inline constexpr const char* kAnonymous = "anonymous";

// Credentials that are missing or wrong, as opposed to a known user who may not do something.
class Unauthenticated : public Error {
 public:
  // It starts in HiveServer2's words, which tools look for.
  explicit Unauthenticated(const std::string& why)
      : Error(ErrorKind::kDenied, "Error validating the login: " + why) {}
};

// Where credentials come from.
struct Origin {
  std::string frontend;
  std::string address;
  bool repeats = false;  // The client sends them with every request.
};

// Signs users in for every frontend, limits their failures, and audits both. Thread-safe.
//
// Each way in returns the user's name, and may block. It throws Unauthenticated, kLimitExceeded
// after too many failures, or kUnavailable if the credentials cannot be checked.
class Authenticator {
 public:
  // Hears of each attempt that fails. It must not throw.
  using OnRefusal = std::function<void(const Error& why)>;

  // `clock` and `audit` must outlive this. Relative paths start at `conf`. Throws Error.
  Authenticator(
      const Settings& settings, const std::filesystem::path& conf, const Clock& clock,
      AuditLog& audit, const std::string& cluster_secret,
      OnRefusal on_refusal = [](const Error&) {});

  // If not, WithPassword() takes any name on trust.
  [[nodiscard]] bool required() const { return required_; }
  [[nodiscard]] bool takes_passwords() const { return !passwords_.empty() || !required_; }
  [[nodiscard]] bool takes_tokens() const { return tokens_ != nullptr; }
  [[nodiscard]] bool takes_kerberos() const { return kerberos_ != nullptr; }
  [[nodiscard]] const Cookies& cookies() const { return cookies_; }

  // A token may stand in for the password, for clients that can send nothing else.
  [[nodiscard]] bool IsToken(std::string_view password) const;
  [[nodiscard]] std::string WithPassword(const Origin& origin, std::string_view user,
                                         std::string_view password);
  [[nodiscard]] std::string WithToken(const Origin& origin, std::string_view token);
  [[nodiscard]] std::string WithCookie(const Origin& origin, std::string_view cookie);
  [[nodiscard]] kerberos::Negotiated WithSpnego(const Origin& origin, std::string_view token);

  // Needs takes_kerberos(). Give each of the client's messages to StepGssapi(), which returns the
  // challenge, until the exchange is complete.
  [[nodiscard]] std::unique_ptr<kerberos::SaslExchange> BeginGssapi() const {
    return kerberos_->BeginSasl();
  }
  [[nodiscard]] std::string StepGssapi(const Origin& origin, kerberos::SaslExchange& exchange,
                                       std::string_view response);

  // For a client that offers something else. `why` is shown to it.
  [[noreturn]] void Refuse(const Origin& origin, std::string_view mechanism,
                           const std::string& why);

 private:
  [[nodiscard]] std::string CheckPassword(const Origin& origin, std::string_view user,
                                          std::string_view password);
  // For credentials that cannot be guessed, so that the right ones need not wait for others'
  // failures. `check` returns the user, or nothing if more steps follow.
  std::string Verify(const Origin& origin, std::string_view mechanism,
                     const std::function<std::string()>& check);
  void Welcome(const Origin& origin, std::string_view mechanism, const std::string& user);
  [[nodiscard]] std::unique_ptr<FailureLimiter::Attempt> BeginAttempt(const Origin& origin,
                                                                      std::string_view mechanism,
                                                                      std::string_view name);
  // Keeps repeats of an event out of the log, for a minute.
  void RecordOnce(const AuditEvent& event);

  const Clock& clock_;
  AuditLog& audit_;
  const OnRefusal on_refusal_;
  const bool required_;
  const Cookies cookies_;
  FailureLimiter limiter_;

  struct Passwords {
    std::string mechanism;
    std::unique_ptr<PasswordCheck> check;
    std::unique_ptr<PasswordCheck> for_repeats;  // Null if `check` serves those too.
  };
  std::vector<Passwords> passwords_;
  std::unique_ptr<TokenCheck> tokens_;
  std::unique_ptr<kerberos::Acceptor> kerberos_;

  std::mutex mutex_;
  Recent<TimePoint> recorded_;
};

}  // namespace foxtail::security
