#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::frontends {

inline const Setting kProtocols{
    "foxtail.frontend.protocols", value_types::List(), "THRIFT_BINARY,THRIFT_HTTP,REST,FLIGHT_SQL",
    Scope::kGateway,
    "Leave `THRIFT_HTTP` or `FLIGHT_SQL` out to close its port. The other two are always served."};

inline const Setting kClientAddressHeader{
    "foxtail.frontend.proxy.http.client.ip.header", value_types::Text(), "", Scope::kGateway,
    "A header that holds an HTTP client's address, such as `X-Real-IP`. Name one only if all "
    "requests come through a proxy that sets it."};

inline const Setting kAdvertisedHost{
    "foxtail.frontend.advertised.host", value_types::Text(), "", Scope::kGateway,
    "The name by which other gateways reach this one. Empty: where it listens, or this machine's "
    "name if that is every address."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("Every protocol", kProtocols, kClientAddressHeader, kAdvertisedHost);
}

}  // namespace foxtail::frontends
