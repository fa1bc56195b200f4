#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/sockets.h"
#include "base/text.h"
#include "base/tls/context.h"

namespace foxtail::security::ldap {

struct Server {
  enum class Security : std::uint8_t { kNone, kStartTls, kLdaps };

  Endpoint endpoint;
  Security security = Security::kNone;
  std::shared_ptr<const tls::Trust> trust;  // Null only with kNone.
};

struct Query {
  std::string base;
  bool descends = true;  // Otherwise only the base itself is looked at.
  std::string filter;
  std::vector<std::string> attributes;
  int max_entries = 1;
};

struct Entry {
  std::string dn;
  std::map<std::string, std::vector<std::string>, LessIgnoreCase> attributes;
};

struct Found {
  std::vector<Entry> entries;
  bool base_is_visible = true;
  bool complete = true;  // False if a size limit, ours or the server's, cut it short.
};

// One connection, for one thread. libldap only encodes and decodes: the bytes travel over a Stream,
// so that ldap.conf and the LDAP* variables have no say in TLS, and one deadline ends every wait.
// Referrals and aliases are never followed. Failures throw an Error of kind kUnavailable.
class Connection {
 public:
  static constexpr std::size_t kMaxReceivedBytes = 16 << 20;

  Connection(const Server& server, TimePoint deadline);
  ~Connection();

  // False if the server refuses the name or the password, and for an empty one of either.
  [[nodiscard]] bool Bind(const std::string& name, std::string_view password);
  [[nodiscard]] Found Search(const Query& query);

 private:
  class Link;
  std::unique_ptr<Link> link_;
};

}  // namespace foxtail::security::ldap
