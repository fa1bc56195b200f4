#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "frontends/flight_sql/headers.h"
#include "frontends/flight_sql/holdings.h"
#include "gateway/gateway.h"

namespace foxtail::frontends::flight_sql {

inline constexpr const char* kFrontend = "flight_sql";

// What all clients share.
struct Surroundings {
  const Configuration& configuration;
  const Clock& clock;
  gateway::Gateway& gateway;
  const std::int64_t max_message_bytes;
};

// What a Flight SQL client calls a connection: a user who has signed in, and the token that says
// so. Its session opens when a call first needs one, so that connecting costs no engine and a
// session can still be configured after that. Thread-safe. Its lock comes before its holdings'.
class Client {
 public:
  // How it has been used, by which a client that has left is known.
  struct Activity {
    int calls = 0;  // In progress.
    TimePoint last_call;
    std::string peer;          // Of the latest call.
    bool keeps_token = false;  // It has asked for its token, or shown it.
    bool has_session = false;
    bool closes_on_disconnect = true;
    bool ended = false;
  };

  static constexpr std::size_t kMaxWishBytes = 32 << 10;

  // `wishes` are those of its first call.
  Client(const Surroundings& surroundings, std::string login, std::string address, Wishes wishes);

  [[nodiscard]] const Uuid& id() const { return id_; }
  [[nodiscard]] const std::string& token() const { return token_; }
  [[nodiscard]] const std::string& login() const { return login_; }
  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] Holdings& holdings() { return holdings_; }
  [[nodiscard]] Activity activity() const;
  // None if `token` is not of a token's form.
  [[nodiscard]] static std::optional<Uuid> IdIn(std::string_view token);

  // The header that it signed in with, if that can expire and so must be checked with each call.
  [[nodiscard]] std::string expiring_credentials() const;
  void set_expiring_credentials(std::string header);

  // Around each call that uses it. `own` says that the call has its token.
  void Enter(const std::string& peer, bool own);
  void Leave();

  // Opens it if there is none yet, with what the call's `wishes` cannot have for one statement.
  // Throws Error if that is refused or the client has ended. May wait for the directory.
  [[nodiscard]] gateway::SessionPtr Session(const Wishes& wishes);
  // Those of a call's settings that the session did not open with.
  [[nodiscard]] gateway::ClientSettings OverlayFor(const Wishes& wishes) const;
  // Keeps a setting for the session's opening. False if it is too late for that.
  [[nodiscard]] bool Wish(const std::string& key, const std::string& value);

  // Closes its session. Later calls are told why.
  void End(std::string_view why);
  void CheckNotEnded();
  // Notices that the gateway has closed its session, and drops results as Holdings::Sweep() does.
  void Sweep(Duration patience);

 private:
  // These need mutex_.
  void EndLocked(std::string_view why);
  void NoticeClosing();
  void ThrowIfEnded();

  const Surroundings& surroundings_;
  const Uuid id_ = Uuid::Random();
  const std::string token_;
  const std::string login_;
  const std::string address_;
  Holdings holdings_;

  std::mutex opening_;  // Taken before mutex_.
  mutable std::mutex mutex_;
  Wishes wishes_;
  std::string expiring_credentials_;
  Activity activity_;
  gateway::SessionPtr session_;
  std::string why_ended_;
};

using ClientPtr = std::shared_ptr<Client>;

}  // namespace foxtail::frontends::flight_sql
