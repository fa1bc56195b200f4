#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "frontends/flight_sql/client.h"

namespace foxtail::frontends::flight_sql {

// The clients by id. It ends those that have left without closing their sessions, which the
// protocol does not report. Thread-safe. Its lock comes before a client's.
class ClientTable {
 public:
  // As protocols::ConnectedPeers().
  using Peers = std::function<std::set<std::string>()>;

  // Clients that have no session yet, or none any more. The gateway's limits bound the others.
  static constexpr std::size_t kMaxWithoutSession = 10'000;
  // gRPC closes a connection that has been idle for 30 minutes, and makes another when it needs
  // one. So a connection that closes after this long does not show that its client has left.
  static constexpr Duration kLongIdle = std::chrono::minutes(25);

  // `surroundings` must outlive this.
  ClientTable(const Surroundings& surroundings, Peers peers);

  [[nodiscard]] ClientPtr Add(std::string login, std::string address, Wishes wishes);
  // Null if there is none.
  [[nodiscard]] ClientPtr Find(const std::optional<Uuid>& id) const;

  // As Client::Session(), but first frees what its user has abandoned, as far as need be.
  [[nodiscard]] gateway::SessionPtr SessionOf(Client& client, const Wishes& wishes);
  // Ends a client that keeps no token and has no handle left, so that it cannot come back.
  static void EndIfUnreachable(Client& client);

  // For one thread at a time.
  void Sweep();

 private:
  [[nodiscard]] std::vector<ClientPtr> All() const;
  // Returns whether it has ended any.
  bool EndDisconnected(const std::vector<ClientPtr>& clients);
  // Needs mutex_.
  void Trim();

  const Surroundings& surroundings_;
  const Peers peers_;
  const Duration client_timeout_;
  const Duration abandoned_timeout_;
  const Duration idle_timeout_;
  TimePoint last_look_;  // At the connections.

  mutable std::mutex mutex_;
  std::map<Uuid, ClientPtr> clients_;
  std::size_t added_ = 0;
  // By connection and login, the latest to open a session without having shown its token.
  std::map<std::pair<std::string, std::string>, std::weak_ptr<Client>> tokenless_;
};

}  // namespace foxtail::frontends::flight_sql
