#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::security::jwt {

inline const Setting kJwks{
    "foxtail.authentication.jwt.jwks", value_types::Text(), "", Scope::kGateway,
    "The issuer's public keys: an `https://` URL, or a file. A relative path starts at "
    "`HOME/conf`. Required."};

inline const Setting kIssuer{"foxtail.authentication.jwt.issuer", value_types::Text(), "",
                             Scope::kGateway, "What a token's `iss` must be, exactly. Required."};

inline const Setting kAudience{"foxtail.authentication.jwt.audience", value_types::List(), "",
                               Scope::kGateway,
                               "A token's `aud` must hold one of these. Required."};

inline const Setting kUserClaim{"foxtail.authentication.jwt.user.claim", value_types::Text(), "sub",
                                Scope::kGateway, "The claim that holds the user's name."};

inline const Setting kClockSkew{"foxtail.authentication.jwt.clock.skew", value_types::TimeSpan(),
                                "PT1M", Scope::kGateway,
                                "How long before its `nbf` and after its `exp` a token passes."};

inline const Setting kRefreshInterval{"foxtail.authentication.jwt.jwks.refresh.interval",
                                      value_types::TimeSpan(), "PT5M", Scope::kGateway,
                                      "Keys of this age are read again before they are used."};

inline const Setting kRetryInterval{
    "foxtail.authentication.jwt.jwks.retry.interval", value_types::TimeSpan(), "PT10S",
    Scope::kGateway,
    "The least time between two readings of the keys, such as a token with an unknown key causes."};

inline const Setting kMaxAge{"foxtail.authentication.jwt.jwks.max.age", value_types::TimeSpan(),
                             "PT1H", Scope::kGateway,
                             "Keys that cannot be read again are used until they are this old."};

inline const Setting kTimeout{"foxtail.authentication.jwt.jwks.timeout", value_types::TimeSpan(),
                              "PT10S", Scope::kGateway, "How long fetching the keys may take."};

inline const Setting kCaFile{
    "foxtail.authentication.jwt.jwks.ca.file", value_types::Text(), "", Scope::kGateway,
    "A PEM file with the authorities that vouch for the URL's server. By default, the system's."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("Bearer tokens", kJwks, kIssuer, kAudience, kUserClaim, kClockSkew, kRefreshInterval,
               kRetryInterval, kMaxAge, kTimeout, kCaFile);
}

}  // namespace foxtail::security::jwt
