#include "frontends/flight_sql/client.h"

#include <fmt/format.h>

#include <utility>

#include "base/signing.h"
#include "gateway/settings.h"

namespace foxtail::frontends::flight_sql {

Client::Client(const Surroundings& surroundings, std::string login, std::string address,
               Wishes wishes)
    : surroundings_(surroundings),
      token_(fmt::format("{}{}.{}", kTokenPrefix, id_.ToString(), NewSecret())),
      login_(std::move(login)),
      address_(std::move(address)),
      holdings_(id_, 2 * surroundings.max_message_bytes, surroundings.clock),
      wishes_(std::move(wishes)),
      activity_{.last_call = surroundings.clock.Now()} {}

Client::Activity Client::activity() const {
  const std::scoped_lock lock(mutex_);
  return activity_;
}

std::optional<Uuid> Client::IdIn(std::string_view token) {
  if (!token.starts_with(kTokenPrefix)) return std::nullopt;
  token.remove_prefix(kTokenPrefix.size());
  return Uuid::Parse(token.substr(0, token.find('.')));
}

std::string Client::expiring_credentials() const {
  const std::scoped_lock lock(mutex_);
  return expiring_credentials_;
}

void Client::set_expiring_credentials(std::string header) {
  const std::scoped_lock lock(mutex_);
  expiring_credentials_ = std::move(header);
}

void Client::Enter(const std::string& peer, bool own) {
  const std::scoped_lock lock(mutex_);
  ++activity_.calls;
  if (own || !activity_.keeps_token) activity_.peer = peer;
  activity_.keeps_token |= own;
}

void Client::Leave() {
  holdings_.Sweep({});
  const std::scoped_lock lock(mutex_);
  --activity_.calls;
  activity_.last_call = surroundings_.clock.Now();
}

gateway::SessionPtr Client::Session(const Wishes& wishes) {
  gateway::Gateway& gateway = surroundings_.gateway;
  const std::scoped_lock opening(opening_);
  std::unique_lock lock(mutex_);
  ThrowIfEnded();
  // The lookup counts as use.
  if (session_) return gateway.FindSession(session_->handle(), [](const auto&) { return true; });

  // A call's headers may be its statement's alone, and nothing tells which.
  Wishes all = wishes_;
  if (!wishes.catalog.empty()) all.catalog = wishes.catalog;
  if (!wishes.database.empty()) all.database = wishes.database;
  for (const auto& [key, value] : wishes.settings) {
    const SettingSpec* spec = surroundings_.configuration.registry().Find(CanonicalKey(key));
    if (spec == nullptr || spec->scope != Scope::kSession) all.settings[key] = value;
  }
  lock.unlock();
  gateway::SessionPtr session = gateway
                                    .OpenSession({.login = login_,
                                                  .address = address_,
                                                  .catalog = all.catalog,
                                                  .database = all.database,
                                                  .settings = all.settings,
                                                  .client = {.frontend = kFrontend}})
                                    .session;
  lock.lock();
  if (activity_.ended) gateway.CloseSession(session->handle().id, why_ended_);
  ThrowIfEnded();
  session_ = session;
  wishes_ = std::move(all);
  activity_.has_session = true;
  activity_.closes_on_disconnect = gateway::kCloseOnDisconnect.Get(*session->settings().values());
  return session;
}

gateway::ClientSettings Client::OverlayFor(const Wishes& wishes) const {
  gateway::ClientSettings overlay = wishes.settings;
  const std::scoped_lock lock(mutex_);
  std::erase_if(overlay, [this](const auto& setting) {
    const auto found = wishes_.settings.find(setting.first);
    return found != wishes_.settings.end() && found->second == setting.second;
  });
  return overlay;
}

bool Client::Wish(const std::string& key, const std::string& value) {
  const std::scoped_lock opening(opening_);
  const std::scoped_lock lock(mutex_);
  ThrowIfEnded();
  if (session_) return false;
  std::size_t bytes = key.size() + value.size();
  for (const auto& [name, earlier] : wishes_.settings) bytes += name.size() + earlier.size();
  if (bytes > kMaxWishBytes) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("A connection's settings may take {} bytes", kMaxWishBytes));
  }
  wishes_.settings[key] = value;
  return true;
}

void Client::End(std::string_view why) {
  const std::scoped_lock lock(mutex_);
  EndLocked(why);
}

void Client::CheckNotEnded() {
  const std::scoped_lock lock(mutex_);
  ThrowIfEnded();
}

void Client::Sweep(Duration patience) {
  const std::scoped_lock lock(mutex_);
  NoticeClosing();
  holdings_.Sweep(patience);
}

void Client::EndLocked(std::string_view why) {
  if (std::exchange(activity_.ended, true)) return;
  why_ended_ = why;
  if (session_) surroundings_.gateway.CloseSession(session_->handle().id, why);
  session_.reset();
  activity_.has_session = false;
  wishes_ = {};
  holdings_.Clear();
}

void Client::NoticeClosing() {
  if (const auto why = session_ ? session_->why_closed() : std::nullopt) EndLocked(*why);
}

// A new session in its place would run statements in another database, with other settings.
void Client::ThrowIfEnded() {
  NoticeClosing();
  if (!activity_.ended) return;
  throw Error(ErrorKind::kInvalidHandle,
              fmt::format("The session has ended: {}. Connect again", why_ended_));
}

}  // namespace foxtail::frontends::flight_sql
