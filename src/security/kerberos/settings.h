#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"
#include "security/kerberos/name_rules.h"
#include "security/kerberos/qop.h"

namespace foxtail::security::kerberos {

inline const Setting kPrincipal{
    "foxtail.kinit.principal", value_types::Text(), "", Scope::kGateway,
    "The gateway's principal, such as `foxtail/_HOST@EXAMPLE.COM`. `_HOST` stands for this "
    "machine's name."};

inline const Setting kKeytab{
    "foxtail.kinit.keytab", value_types::Text(), "", Scope::kGateway,
    "The file with that principal's keys. New keys in it count without a restart."};

inline const Setting kSpnegoPrincipal{
    "foxtail.spnego.principal", value_types::Text(), "", Scope::kGateway,
    "The principal that browsers and curl ask for, such as `HTTP/_HOST@EXAMPLE.COM`."};

inline const Setting kSpnegoKeytab{"foxtail.spnego.keytab", value_types::Text(), "",
                                   Scope::kGateway,
                                   "The file with its keys. Empty: `foxtail.kinit.keytab`."};

inline const Setting kQop{
    "foxtail.authentication.sasl.qop", ValueType<QopSet>{"list", &QopSet::Parse}, "auth",
    Scope::kGateway,
    "What a Kerberos client of the binary transport may choose from: `auth`; `auth-int`, which "
    "signs each message; and `auth-conf`, which also encrypts it."};

inline const Setting kNameRules{
    "hadoop.security.auth_to_local", ValueType<NameRules>{"rules", &NameRules::Parse}, "DEFAULT",
    Scope::kGateway,
    "Turns a principal into a user, in Hadoop's syntax. One that no rule covers is refused."};

inline const Setting kReplayCache{
    "foxtail.authentication.kerberos.replay.cache", value_types::Text(), "", Scope::kGateway,
    "The file that remembers recent logins, so that none can be played again. Empty: one that all "
    "of this account's gateways share, in `$KRB5RCACHEDIR`, `$TMPDIR` or `/var/tmp`."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("Kerberos", kPrincipal, kKeytab, kSpnegoPrincipal, kSpnegoKeytab, kQop, kNameRules,
               kReplayCache);
}

}  // namespace foxtail::security::kerberos
