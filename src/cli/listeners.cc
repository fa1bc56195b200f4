#include "cli/listeners.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/addresses.h"
#include "base/log.h"
#include "base/tls/context.h"
#include "frontends/flight_sql/settings.h"
#include "frontends/hive/frontend.h"
#include "frontends/hive/http_frontend.h"
#include "frontends/hive/settings.h"
#include "frontends/rest/frontend.h"
#include "frontends/rest/settings.h"
#include "frontends/settings.h"
#include "security/access/settings.h"
#include "security/jwt/settings.h"
#include "security/kerberos/settings.h"
#include "security/ldap/settings.h"
#include "security/passwords/settings.h"
#include "security/settings.h"

namespace foxtail::cli {
namespace {

namespace hive = frontends::hive;

bool Lists(const Settings& settings, std::string_view protocol) {
  return std::ranges::any_of(frontends::kProtocols.Get(settings), [&](const std::string& name) {
    return EqualsIgnoreCase(name, protocol);
  });
}

// Empty if there is none.
std::string HostBeyondLoopback(const Settings& settings) {
  std::vector hosts = {&hive::kThriftBindHost, &frontends::rest::kBindHost};
  if (Lists(settings, "THRIFT_HTTP")) hosts.push_back(&hive::kHttpBindHost);
  if (Lists(settings, "FLIGHT_SQL")) hosts.push_back(&frontends::flight_sql::kBindHost);
  for (const Setting<std::string>* own : hosts) {
    std::string host = (own->Get(settings).empty() ? &hive::kBindHost : own)->Get(settings);
    const auto is_loopback = [](const std::string& address) {
      return address.starts_with("127.") || address == "::1";
    };
    if (!std::ranges::all_of(AddressesOf(host), is_loopback)) return host;
  }
  return "";
}

// One lost line must not turn a guarded gateway into an open one.
void CheckMechanismsAreOn(const Settings& settings) {
  const std::string key = security::kAuthentication.key();
  if (settings.contains(key)) return;
  for (const std::string& given :
       {security::ldap::kUrl.key(), security::passwords::kFile.key(), security::jwt::kJwks.key(),
        security::kerberos::kSpnegoKeytab.key()}) {
    if (!settings.contains(given)) continue;
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("{} is given, but nobody would be asked to sign in: set {} to the "
                            "mechanisms, or to NONE",
                            given, key));
  }
}

}  // namespace

Listeners Listeners::Open(const Settings& settings) {
  CheckMechanismsAreOn(settings);
  if (const std::string host = HostBeyondLoopback(settings);
      !host.empty() && !security::Authenticates(settings) &&
      !security::kAllowUnauthenticated.Get(settings)) {
    throw Error(
        ErrorKind::kInvalidInput,
        fmt::format("Without authentication, whoever reaches {} could be any user. Set {}, "
                    "or accept that with {}=true",
                    host, security::kAuthentication.key(), security::kAllowUnauthenticated.key()));
  }
  const std::string host = hive::kBindHost.Get(settings);
  Listeners listeners{Listener(hive::Listen(settings)),
                      Listener(frontends::rest::Listen(settings, host))};
  if (Lists(settings, "THRIFT_HTTP")) {
    listeners.thrift_http.emplace(hive::HttpFrontend::Listen(settings, host));
  }
  if (Lists(settings, "FLIGHT_SQL")) {
    const std::string own = frontends::flight_sql::kBindHost.Get(settings);
    listeners.flight_sql_host = own.empty() ? host : own;
  }
  return listeners;
}

void Listeners::Warn(const Settings& settings) {
  const std::string key = frontends::kProtocols.key();
  for (const char* always : {"THRIFT_BINARY", "REST"}) {
    if (!Lists(settings, always)) LogWarning("{} is served although {} lacks it", always, key);
  }
  for (const std::string& name : frontends::kProtocols.Get(settings)) {
    if (!Lists({}, name)) LogWarning("{} names {}, which Foxtail does not serve", key, name);
  }
  if (!security::Authenticates(settings) && !security::access::kPolicyFile.Get(settings).empty()) {
    LogWarning("Without authentication, the access rules bind nobody: a client can name any user");
  }
  const std::string exposed = HostBeyondLoopback(settings);
  if (exposed.empty()) return;
  if (!security::Authenticates(settings)) {
    LogWarning("Listening on {} without authentication: whoever reaches it can be any user",
               exposed);
  } else if (!tls::Enabled(settings)) {
    LogWarning("Listening on {} without TLS: passwords, tokens and results travel in the clear",
               exposed);
  }
}

}  // namespace foxtail::cli
