#include "security/ldap/servers.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "base/error.h"
#include "base/log.h"
#include "security/ldap/settings.h"

namespace foxtail::security::ldap {
namespace {

template <typename... Args>
[[noreturn]] void Reject(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorKind::kInvalidInput, fmt::format(format, std::forward<Args>(args)...));
}

Server ParseUrl(std::string_view url, bool start_tls) {
  const bool ldaps = StartsWithIgnoreCase(url, "ldaps://");
  const bool plain = StartsWithIgnoreCase(url, "ldap://");
  std::string_view address = ldaps || plain ? url.substr(url.find("//") + 2) : "";
  if (address.ends_with('/')) address.remove_suffix(1);
  if (address.empty() || address.find_first_of("/?@,") != std::string_view::npos) {
    Reject(
        "{} takes ldap://HOST[:PORT] and ldaps://HOST[:PORT], with spaces between them, not '{}'",
        kUrl.key(), Printable(url));
  }
  if (ldaps) return {Endpoint::Parse(address, 636), Server::Security::kLdaps};
  return {Endpoint::Parse(address, 389),
          start_tls ? Server::Security::kStartTls : Server::Security::kNone};
}

std::shared_ptr<const tls::Trust> ReadTrust(const Settings& settings) {
  const std::filesystem::path file = kTruststore.Get(settings);
  if (!file.empty() && file.is_relative()) Reject("{} must be an absolute path", kTruststore.key());
  return tls::Trust::FromFile(file, kTruststorePassword.Get(settings));
}

std::vector<Server> ReadServers(const Settings& settings) {
  std::string urls = kUrl.Get(settings);
  std::ranges::replace(urls, '\t', ' ');
  std::vector<Server> servers;
  std::shared_ptr<const tls::Trust> trust;
  for (const std::string& url : SplitList(urls, ' ')) {
    Server& server = servers.emplace_back(ParseUrl(url, kStartTls.Get(settings)));
    if (server.security != Server::Security::kNone) {
      if (!trust) trust = ReadTrust(settings);
      server.trust = trust;
    } else if (!kAllowPlaintext.Get(settings) && tls::Enabled(settings)) {
      Reject("TLS is on, but {} would get passwords in the clear; use ldaps://, or set {} or {}",
             url, kStartTls.key(), kAllowPlaintext.key());
    }
  }
  if (servers.empty()) Reject("LDAP needs {}", kUrl.key());
  return servers;
}

}  // namespace

Servers::Servers(const Settings& settings)
    : servers_(ReadServers(settings)), timeout_(kTimeout.Get(settings)) {
  if (timeout_ == Duration::zero()) Reject("{} must be more than 0", kTimeout.key());
}

void Servers::Ask(const std::function<void(Connection&)>& work) {
  const SteadyClock clock;
  const TimePoint deadline = clock.Now() + timeout_;
  const Slots::Slot slot = connections_.Take(timeout_);
  if (!slot) LogWarning("All {} connections to the LDAP directory are busy", kMaxConnections);
  const std::size_t first = preferred_;
  for (std::size_t tried = 0; slot && tried < servers_.size(); ++tried) {
    const std::size_t index = (first + tried) % servers_.size();
    const TimePoint now = clock.Now();
    const auto share = (deadline - now) / static_cast<int>(servers_.size() - tried);
    try {
      Connection connection(servers_[index], now + share);
      work(connection);
      preferred_ = index;
      return;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kUnavailable) {
        preferred_ = index;
        throw;
      }
      LogWarning("LDAP server {}: {}", servers_[index].endpoint.ToString(), error.what());
    }
  }
  throw Error(ErrorKind::kUnavailable,
              "The LDAP directory is unavailable; the gateway's log has the cause");
}

}  // namespace foxtail::security::ldap
