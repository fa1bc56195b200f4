#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::frontends::hive {

inline const Setting kBindHost{
    "foxtail.frontend.bind.host", value_types::Text(), "127.0.0.1", Scope::kGateway,
    "The address to listen on. Beyond loopback it needs [authentication](authentication.md)."};

inline const Setting kThriftBindHost{"foxtail.frontend.thrift.binary.bind.host",
                                     value_types::Text(), "", Scope::kGateway,
                                     "If set, the address for this protocol instead."};

inline const Setting kPort{"foxtail.frontend.thrift.binary.bind.port",
                           value_types::Integer(0, UINT16_MAX), "10009", Scope::kGateway,
                           "The port to listen on. 0: a free one."};

inline const Setting kMaxConnections{"foxtail.frontend.thrift.max.connections",
                                     value_types::Integer(1), "25000", Scope::kGateway,
                                     "Open connections, with or without a session. Half of the "
                                     "hard limit on open files applies if that is lower."};

inline const Setting kMaxMessageSize{"foxtail.frontend.thrift.max.message.size",
                                     value_types::Size(1024), "100MB", Scope::kGateway,
                                     "One request. Those still arriving may hold four times this."};

inline const Setting kClientTimeout{
    "foxtail.frontend.thrift.client.timeout", value_types::TimeSpan(), "PT60S", Scope::kGateway,
    "A connection is closed if it takes this long to sign in, to finish a request it has begun, or "
    "to take more of a reply. 0: never."};

inline const Setting kSilenceTimeout{
    "foxtail.frontend.thrift.client.silence.timeout", value_types::TimeSpan(), "PT6H",
    Scope::kGateway,
    "A new connection is closed if it sends nothing at all for this long. impyla sends nothing "
    "until its first cursor is made. 0: never."};

inline const Setting kHttpBindHost{"foxtail.frontend.thrift.http.bind.host", value_types::Text(),
                                   "", Scope::kGateway, "If set, the address for HTTP instead."};

inline const Setting kHttpPort{"foxtail.frontend.thrift.http.bind.port",
                               value_types::Integer(0, UINT16_MAX), "10010", Scope::kGateway,
                               "The port for `transportMode=http`. 0: a free one."};

inline const Setting kHttpPath{"foxtail.frontend.thrift.http.path", value_types::Text(),
                               "cliservice", Scope::kGateway, "What clients give as `httpPath`."};

inline const Setting kHttpMaxConnections{"foxtail.frontend.thrift.http.max.connections",
                                         value_types::Integer(1), "4096", Scope::kGateway,
                                         "Open HTTP connections."};

inline const Setting kHttpIdleTimeout{
    "foxtail.frontend.thrift.http.max.idle.time", value_types::TimeSpan(), "PT30M", Scope::kGateway,
    "An HTTP connection is closed after this long without progress. Its sessions stay open."};

inline const Setting kStatusHold{
    "foxtail.operation.status.polling.timeout", value_types::TimeSpan(), "100ms", Scope::kSession,
    "How long a status request waits for a running operation. Hive JDBC sends a cancel only after "
    "that request returns, so keep it short."};

inline const Setting kResultFormat{
    "foxtail.operation.result.format", value_types::Choice({"thrift", "arrow"}), "thrift",
    Scope::kSession,
    "`arrow` sends statements' results as Arrow, which only Kyuubi's driver reads."};

inline const Setting kTimestampAsString{"foxtail.operation.result.arrow.timestampAsString",
                                        value_types::Boolean(), "false", Scope::kSession,
                                        "Whether timestamps in Arrow results are text."};

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("The HiveServer2 protocol", kBindHost, kThriftBindHost, kPort, kMaxConnections,
               kMaxMessageSize, kClientTimeout, kSilenceTimeout, kHttpBindHost, kHttpPort,
               kHttpPath, kHttpMaxConnections, kHttpIdleTimeout, kStatusHold, kResultFormat,
               kTimestampAsString);
}

}  // namespace foxtail::frontends::hive
