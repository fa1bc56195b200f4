#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::security {

// The mechanisms that check something, in capitals. Throws Error.
[[nodiscard]] std::vector<std::string> ParseMechanisms(std::string_view text);

inline const Setting kAuthentication{
    "foxtail.authentication", ValueType<std::vector<std::string>>{"list", ParseMechanisms}, "NONE",
    Scope::kGateway,
    "Any of `KERBEROS`, `LDAP`, `FILE` and `JWT`, among which each client picks; or `NONE` "
    "(`NOSASL`), which takes every name on trust."};

inline const Setting kAllowUnauthenticated{
    "foxtail.frontend.allow.unauthenticated", value_types::Boolean(), "false", Scope::kGateway,
    "Whether the gateway may listen beyond loopback with no authentication, so that whoever "
    "reaches it can be any user."};

inline const Setting kFailuresPerUser{
    "foxtail.authentication.failures.per.user", value_types::Integer(1), "10", Scope::kGateway,
    "Failed logins under one name from one address, after which it waits for the window to end."};

inline const Setting kFailuresPerAddress{"foxtail.authentication.failures.per.address",
                                         value_types::Integer(1), "100", Scope::kGateway,
                                         "The same, under all names together."};

inline const Setting kFailureWindow{"foxtail.authentication.failures.window",
                                    value_types::TimeSpan(), "PT1M", Scope::kGateway,
                                    "How long failures count, from the first. At least a second."};

inline const Setting kCookieAge{
    "foxtail.frontend.thrift.http.cookie.max.age", value_types::Integer(0), "86400",
    Scope::kGateway, "For how many seconds a cookie stands in for credentials. 0: no cookies."};

inline const Setting kPasswordMemory{
    "foxtail.authentication.cache.timeout", value_types::TimeSpan(), "PT1M", Scope::kGateway,
    "Over HTTP and Spark Connect, how long a password that the directory has accepted passes "
    "without asking it again. 0: it is always asked."};

inline const Setting kOutageGrace{
    "foxtail.authentication.cache.outage.timeout", value_types::TimeSpan(), "PT1H", Scope::kGateway,
    "How long such a password passes if the directory cannot be asked. 0: not at all."};

inline const Setting kGroupMapping{
    "hadoop.user.group.static.mapping.overrides", value_types::Text(), "", Scope::kGateway,
    "Users' groups, as `user=group,group;user=group`. Other users have those of LDAP or, failing "
    "that, of the operating system."};

inline const Setting kGroupMemory{
    "foxtail.authentication.groups.cache.timeout", value_types::TimeSpan(), "PT5M", Scope::kGateway,
    "How long a user's groups are remembered; longer while the directory cannot be asked."};

inline const Setting kProxyRules{
    "hadoop.proxyuser.*", value_types::List(), "", Scope::kGateway,
    "`NAME.hosts`, `NAME.users` and `NAME.groups`: from where, and for whom, the user `NAME` may "
    "act. They apply with authentication."};

inline const Setting kEngineAccount{
    "foxtail.engine.account", value_types::Text(), "", Scope::kGateway,
    "The operating system's [account](acting-for-users.md) under which Spark runs on this machine, "
    "or `$user` for each user's own. Empty: the gateway's."};

inline const Setting kRunAsGateway{
    "foxtail.engine.run.as.gateway", value_types::Boolean(), "false", Scope::kGateway,
    "Whether, with authentication, Spark may run under the gateway's own account, where users' "
    "code can read its keytab, keys and database."};

inline const Setting kAuditEnabled{
    "foxtail.audit.enabled", value_types::Choice({"auto", "true", "false"}), "auto",
    Scope::kGateway,
    "Whether `HOME/logs/audit.jsonl` is written. `auto`: with authentication or access rules."};

inline const Setting kAuditFileSize{"foxtail.audit.file.size", value_types::Size(1024), "128MB",
                                    Scope::kGateway, "The size at which a new file is begun."};

inline const Setting kAuditFiles{"foxtail.audit.files.kept", value_types::Integer(1, 10'000), "30",
                                 Scope::kGateway, "How many full files are kept."};

[[nodiscard]] inline bool Authenticates(const Settings& settings) {
  return !kAuthentication.Get(settings).empty();
}

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("Authentication", kAuthentication, kAllowUnauthenticated, kFailuresPerUser,
               kFailuresPerAddress, kFailureWindow, kCookieAge, kPasswordMemory, kOutageGrace,
               kGroupMapping, kGroupMemory, kProxyRules, kEngineAccount, kRunAsGateway);
  registry.Add("Audit", kAuditEnabled, kAuditFileSize, kAuditFiles);
}

}  // namespace foxtail::security
