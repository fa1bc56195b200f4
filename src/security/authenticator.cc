#include "security/authenticator.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "security/jwt/verifier.h"
#include "security/ldap/directory.h"
#include "security/passwords/password_file.h"
#include "security/remembered_check.h"
#include "security/settings.h"

namespace foxtail::security {
namespace {

constexpr std::string_view kKerberos = "KERBEROS";
constexpr std::string_view kPassword = "PASSWORD";

AuditEvent LoginEvent(const Origin& origin, std::string_view mechanism, std::string_view name) {
  return {.kind = "login",
          .frontend = origin.frontend,
          .address = origin.address,
          .login = std::string(name),
          .text = std::string(mechanism)};
}

Error NotOffered(std::string_view what) {
  return {ErrorKind::kDenied, fmt::format("This gateway takes no {}", what)};
}

}  // namespace

Authenticator::Authenticator(const Settings& settings, const std::filesystem::path& conf,
                             const Clock& clock, AuditLog& audit, const std::string& cluster_secret,
                             OnRefusal on_refusal)
    : clock_(clock),
      audit_(audit),
      on_refusal_(std::move(on_refusal)),
      required_(Authenticates(settings)),
      cookies_(cluster_secret, std::chrono::seconds(kCookieAge.Get(settings))),
      limiter_(settings, clock) {
  for (const std::string& mechanism : kAuthentication.Get(settings)) {
    if (mechanism == kKerberos) {
      kerberos_ = kerberos::MakeAcceptor(settings);
    } else if (mechanism == "JWT") {
      tokens_ = jwt::MakeCheck(settings, conf, clock);
    } else if (mechanism == "FILE") {
      passwords_.push_back({mechanism, passwords::MakeCheck(settings, conf)});
    } else {
      Passwords& directory = passwords_.emplace_back(mechanism, ldap::MakeCheck(settings));
      directory.for_repeats = std::make_unique<RememberedCheck>(*directory.check, settings, clock);
    }
  }
}

// A JWT's first part is a JSON object, in base64.
bool Authenticator::IsToken(std::string_view password) const {
  return takes_tokens() && password.starts_with("eyJ") && std::ranges::count(password, '.') == 2;
}

std::string Authenticator::WithPassword(const Origin& origin, std::string_view user,
                                        std::string_view password) {
  if (!required_) {
    std::string name(user.empty() ? kAnonymous : user);
    Welcome(origin, "NONE", name);
    return name;
  }
  if (IsToken(password)) return WithToken(origin, password);
  if (passwords_.empty()) Refuse(origin, kPassword, NotOffered("passwords").what());
  return CheckPassword(origin, user, password);
}

std::string Authenticator::CheckPassword(const Origin& origin, std::string_view user,
                                         std::string_view password) {
  const auto attempt = BeginAttempt(origin, kPassword, user);
  std::optional<Error> outage;
  bool judged = false;
  std::string causes;
  for (const Passwords& each : passwords_) {
    PasswordCheck& check = origin.repeats && each.for_repeats ? *each.for_repeats : *each.check;
    try {
      std::string name = check.Check(user, password);
      attempt->Forgive();
      Welcome(origin, each.mechanism, name);
      return name;
    } catch (const Error& error) {
      causes += fmt::format("{}{}: {}", causes.empty() ? "" : ". ", each.mechanism, error.what());
      error.kind() == ErrorKind::kDenied ? void(judged = true) : void(outage = error);
    }
  }
  // An outage is no failure, unless another source has told the client that its guess was wrong.
  if (!judged) attempt->Forgive();
  const Error refusal(outage ? outage->kind() : ErrorKind::kDenied, causes);
  audit_.Record(LoginEvent(origin, kPassword, user).EndedBy(refusal));
  on_refusal_(refusal);
  if (outage) throw Error(*outage);
  throw Unauthenticated("wrong user name or password");
}

std::string Authenticator::WithToken(const Origin& origin, std::string_view token) {
  return Verify(origin, "JWT", [&] {
    if (!tokens_) throw NotOffered("bearer tokens");
    return tokens_->Check(token);
  });
}

std::string Authenticator::WithCookie(const Origin& origin, std::string_view cookie) {
  return Verify(origin, "COOKIE", [&] {
    return cookies_.Check(cookie, origin.address, std::chrono::system_clock::now());
  });
}

kerberos::Negotiated Authenticator::WithSpnego(const Origin& origin, std::string_view token) {
  kerberos::Negotiated negotiated;
  Verify(origin, kKerberos, [&] {
    if (!kerberos_) throw NotOffered("Kerberos tickets");
    negotiated = kerberos_->AcceptSpnego(token);
    return negotiated.user;
  });
  return negotiated;
}

std::string Authenticator::StepGssapi(const Origin& origin, kerberos::SaslExchange& exchange,
                                      std::string_view response) {
  std::string challenge;
  Verify(origin, kKerberos, [&] {
    challenge = exchange.Step(response);
    return exchange.complete() ? exchange.user() : "";
  });
  return challenge;
}

void Authenticator::Refuse(const Origin& origin, std::string_view mechanism,
                           const std::string& why) {
  const auto attempt = BeginAttempt(origin, mechanism, "");
  const Error refusal(ErrorKind::kDenied, why);
  audit_.Record(LoginEvent(origin, mechanism, "").EndedBy(refusal));
  on_refusal_(refusal);
  throw Unauthenticated(why);
}

std::string Authenticator::Verify(const Origin& origin, std::string_view mechanism,
                                  const std::function<std::string()>& check) {
  std::string user;
  try {
    user = check();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kUnavailable) Refuse(origin, mechanism, error.what());
    RecordOnce(LoginEvent(origin, mechanism, "").EndedBy(error));
    on_refusal_(error);
    throw;
  }
  if (!user.empty()) Welcome(origin, mechanism, user);
  return user;
}

void Authenticator::Welcome(const Origin& origin, std::string_view mechanism,
                            const std::string& user) {
  if (!audit_.enabled()) return;
  const AuditEvent event = LoginEvent(origin, mechanism, user);
  origin.repeats ? RecordOnce(event) : audit_.Record(event);
}

std::unique_ptr<FailureLimiter::Attempt> Authenticator::BeginAttempt(const Origin& origin,
                                                                     std::string_view mechanism,
                                                                     std::string_view name) {
  try {
    return std::make_unique<FailureLimiter::Attempt>(limiter_, origin.address, name);
  } catch (const Error& error) {
    RecordOnce(LoginEvent(origin, mechanism, name).EndedBy(error));
    on_refusal_(error);
    throw;
  }
}

void Authenticator::RecordOnce(const AuditEvent& event) {
  constexpr Duration kQuiet = std::chrono::minutes(1);
  // A client that is turned away chooses its names, and must not fill the disk with them.
  const std::string key =
      fmt::format("{} {} {} {} {}", event.outcome, event.frontend, event.address, event.text,
                  event.reason.empty() ? Shortened(event.login, 256) : "");
  std::unique_lock lock(mutex_);
  const TimePoint* last = recorded_.Find(key);
  if (last != nullptr && !clock_.Exceeded(*last, kQuiet)) return;
  recorded_[key] = clock_.Now();
  lock.unlock();
  audit_.Record(event);
}

}  // namespace foxtail::security
