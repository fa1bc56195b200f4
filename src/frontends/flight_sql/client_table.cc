#include "frontends/flight_sql/client_table.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "frontends/flight_sql/settings.h"
#include "gateway/settings.h"

namespace foxtail::frontends::flight_sql {

ClientTable::ClientTable(const Surroundings& surroundings, Peers peers)
    : surroundings_(surroundings),
      peers_(std::move(peers)),
      client_timeout_(kClientTimeout.Get(surroundings.configuration.gateway())),
      abandoned_timeout_(kAbandonedTimeout.Get(surroundings.configuration.gateway())),
      idle_timeout_(gateway::kSessionIdleTimeout.Get(surroundings.configuration.gateway())),
      last_look_(surroundings.clock.Now()) {}

ClientPtr ClientTable::Add(std::string login, std::string address, Wishes wishes) {
  auto client = std::make_shared<Client>(surroundings_, std::move(login), std::move(address),
                                         std::move(wishes));
  const std::scoped_lock lock(mutex_);
  if (++added_ % (kMaxWithoutSession / 10) == 0) Trim();
  clients_.emplace(client->id(), client);
  return client;
}

ClientPtr ClientTable::Find(const std::optional<Uuid>& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = id ? clients_.find(*id) : clients_.end();
  return found == clients_.end() ? nullptr : found->second;
}

gateway::SessionPtr ClientTable::SessionOf(Client& client, const Wishes& wishes) {
  const Client::Activity activity = client.activity();
  if (!activity.keeps_token && !activity.has_session) {
    // It was given a token for its last session, and has come back without.
    const ClientPtr self = Find(client.id());
    std::unique_lock lock(mutex_);
    const ClientPtr earlier =
        std::exchange(tokenless_[{activity.peer, client.login()}], self).lock();
    lock.unlock();
    if (earlier) EndIfUnreachable(*earlier);
  }
  try {
    return client.Session(wishes);
  } catch (const Error& refusal) {
    if (refusal.kind() != ErrorKind::kLimitExceeded) throw;
    std::vector<ClientPtr> own = All();
    std::erase_if(own, [&](const ClientPtr& other) { return other->login() != client.login(); });
    if (!EndDisconnected(own)) throw;
  }
  return client.Session(wishes);
}

void ClientTable::EndIfUnreachable(Client& client) {
  const Client::Activity activity = client.activity();
  if (activity.has_session && !activity.keeps_token && activity.calls == 0 &&
      client.holdings().empty()) {
    client.End("its client does not keep the session's token");
  }
}

void ClientTable::Sweep() {
  constexpr Duration kLookInterval{5000};
  const Clock& clock = surroundings_.clock;
  std::vector<ClientPtr> quiet;
  for (const ClientPtr& client : All()) {
    client->Sweep(client_timeout_);
    const Client::Activity activity = client->activity();
    if (activity.calls > 0) continue;
    if (!activity.has_session) {
      // One whose session has expired is kept, to be told so.
      if (!clock.Exceeded(activity.last_call, idle_timeout_ * (activity.ended ? 2 : 1))) continue;
      const std::scoped_lock lock(mutex_);
      clients_.erase(client->id());
    } else if (clock.Exceeded(activity.last_call, abandoned_timeout_)) {
      EndIfUnreachable(*client);
      const Duration long_idle = std::max(kLongIdle, abandoned_timeout_ + (2 * kLookInterval));
      if (!clock.Exceeded(activity.last_call, long_idle)) quiet.push_back(client);
    }
  }
  if (!quiet.empty() && clock.Exceeded(last_look_, std::min(kLookInterval, abandoned_timeout_))) {
    last_look_ = clock.Now();
    EndDisconnected(quiet);
  }
  const std::scoped_lock lock(mutex_);
  std::erase_if(tokenless_, [](const auto& entry) { return entry.second.expired(); });
}

std::vector<ClientPtr> ClientTable::All() const {
  std::vector<ClientPtr> all;
  const std::scoped_lock lock(mutex_);
  all.reserve(clients_.size());
  for (const auto& [id, client] : clients_) all.push_back(client);
  return all;
}

bool ClientTable::EndDisconnected(const std::vector<ClientPtr>& clients) {
  const TimePoint looked = surroundings_.clock.Now();
  const std::set<std::string> peers = peers_();
  bool any = false;
  for (const ClientPtr& client : clients) {
    const Client::Activity activity = client->activity();
    if (activity.has_session && activity.closes_on_disconnect && activity.calls == 0 &&
        activity.last_call <= looked && !peers.contains(activity.peer)) {
      client->End("its client's connection was lost");
      any = true;
    }
  }
  return any;
}

void ClientTable::Trim() {
  // Those that may yet come back for a session go last.
  std::vector<std::tuple<bool, TimePoint, Uuid>> spare;
  for (const auto& [id, client] : clients_) {
    const Client::Activity activity = client->activity();
    if (activity.has_session || activity.calls > 0) continue;
    spare.emplace_back(activity.keeps_token && !activity.ended, activity.last_call, id);
  }
  std::ranges::sort(spare, std::greater());
  for (std::size_t i = kMaxWithoutSession / 10 * 9; i < spare.size(); ++i) {
    clients_.erase(std::get<Uuid>(spare[i]));
  }
}

}  // namespace foxtail::frontends::flight_sql
