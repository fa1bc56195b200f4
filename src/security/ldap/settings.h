#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::security::ldap {

inline const Setting kUrl{
    "foxtail.authentication.ldap.url", value_types::Text(), "", Scope::kGateway,
    "The directory's servers, with spaces between them: `ldaps://HOST[:PORT]` or "
    "`ldap://HOST[:PORT]`. When one fails, the next is asked."};

inline const Setting kStartTls{"foxtail.authentication.ldap.startTLS", value_types::Boolean(),
                               "false", Scope::kGateway,
                               "Require StartTLS of every `ldap://` server."};

inline const Setting kAllowPlaintext{
    "foxtail.authentication.ldap.allowPlaintext", value_types::Boolean(), "false", Scope::kGateway,
    "Allow `ldap://` without StartTLS although the gateway's TLS is on."};

inline const Setting kTruststore{
    "foxtail.authentication.ldap.ssl.truststore.path", value_types::Text(), "", Scope::kGateway,
    "The absolute path of a PEM or PKCS #12 file with the authorities that vouch for the servers. "
    "By default, the system's."};

inline const Setting kTruststorePassword{"foxtail.authentication.ldap.ssl.truststore.password",
                                         value_types::Text(), "", Scope::kGateway,
                                         "The password of a PKCS #12 truststore."};

inline const Setting kTimeout{
    "foxtail.authentication.ldap.timeout", value_types::TimeSpan(), "PT10S", Scope::kGateway,
    "How long a login or a search for groups may take, over all servers."};

inline const Setting kBaseDn{
    "foxtail.authentication.ldap.baseDN", value_types::Text(), "", Scope::kGateway,
    "Where users and groups are, unless patterns say. By default, the `dc=` form of the domain."};

inline const Setting kDomain{
    "foxtail.authentication.ldap.domain", value_types::Text(), "", Scope::kGateway,
    "Bind as `NAME@DOMAIN`, as Active Directory allows, instead of by a DN pattern."};

inline const Setting kBindDn{
    "foxtail.authentication.ldap.binddn", value_types::Text(), "", Scope::kGateway,
    "The account that searches for users and groups. Without one, a login searches as its user."};

inline const Setting kBindPassword{"foxtail.authentication.ldap.bindpw", value_types::Text(), "",
                                   Scope::kGateway, "That account's password."};

inline const Setting kUserDnPattern{
    "foxtail.authentication.ldap.userDNPattern", value_types::Text(), "", Scope::kGateway,
    "Patterns such as `uid=%s,ou=people,dc=example,dc=com`, with colons between them."};

inline const Setting kGuidKey{"foxtail.authentication.ldap.guidKey", value_types::Text(), "uid",
                              Scope::kGateway,
                              "The attribute that holds a user's name, if there is no pattern."};

inline const Setting kGroupDnPattern{
    "foxtail.authentication.ldap.groupDNPattern", value_types::Text(), "", Scope::kGateway,
    "Patterns such as `cn=%s,ou=groups,dc=example,dc=com`, with colons between them."};

inline const Setting kGroupClassKey{"foxtail.authentication.ldap.groupClassKey",
                                    value_types::Text(), "groupOfNames", Scope::kGateway,
                                    "The object class of groups."};

inline const Setting kGroupMembershipKey{
    "foxtail.authentication.ldap.groupMembershipKey", value_types::Text(), "member",
    Scope::kGateway, "The attribute of a group that holds its members' DNs or names."};

inline const Setting kUserMembershipKey{
    "foxtail.authentication.ldap.userMembershipKey", value_types::Text(), "", Scope::kGateway,
    "The attribute of a user that holds its groups' DNs, such as `memberOf`. With it, groups are "
    "not searched."};

inline const Setting kProvidesGroups{
    "foxtail.authentication.ldap.provideGroups", value_types::Boolean(), "true", Scope::kGateway,
    "Take groups for the `GROUP` share level and for access rules from the directory, if "
    "`groupDNPattern` or `userMembershipKey` is set."};

inline const Setting kUserFilter{"foxtail.authentication.ldap.userFilter", value_types::Text(), "",
                                 Scope::kGateway,
                                 "Only these users may sign in. Names, with commas between them."};

inline const Setting kGroupFilter{
    "foxtail.authentication.ldap.groupFilter", value_types::Text(), "", Scope::kGateway,
    "Only members of these groups may sign in. Names, with commas between them."};

inline const Setting kCustomQuery{
    "foxtail.authentication.ldap.customLDAPQuery", value_types::Text(), "", Scope::kGateway,
    "A search filter that must find the user, or a group of theirs. `%s` is the user's name. It "
    "replaces `userFilter` and `groupFilter`."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("LDAP", kUrl, kStartTls, kAllowPlaintext, kTruststore, kTruststorePassword, kTimeout,
               kBaseDn, kDomain, kBindDn, kBindPassword, kUserDnPattern, kGuidKey, kGroupDnPattern,
               kGroupClassKey, kGroupMembershipKey, kUserMembershipKey, kProvidesGroups,
               kUserFilter, kGroupFilter, kCustomQuery);
}

}  // namespace foxtail::security::ldap
