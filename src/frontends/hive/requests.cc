#include "frontends/hive/requests.h"

#include <arrow/util/base64.h>

#include <algorithm>
#include <utility>

#include "base/sql_lexer.h"
#include "gateway/settings.h"

namespace foxtail::frontends::hive {
namespace {

constexpr const char* kFetchSizeKey = "hive.server2.thrift.resultset.default.fetch.size";

// Removes the key, however it is prefixed, and returns its value.
std::optional<std::string> Take(gateway::ClientSettings& settings, const std::string& key) {
  std::optional<std::string> value;
  std::erase_if(settings, [&](const auto& entry) {
    const std::string_view name = entry.first;
    const bool match = name == key || CanonicalKey(name.substr(name.rfind(':') + 1)) == key;
    if (match) value = entry.second;
    return match;
  });
  return value;
}

}  // namespace

gateway::SessionRequest ToSessionRequest(const foxtail::hive::OpenSessionRequest& request,
                                         std::string login, const Caller& caller) {
  gateway::ClientSettings settings = request.configuration;
  std::string catalog = Take(settings, "use:catalog").value_or("");
  Take(settings, kFetchSizeKey);
  Take(settings, "foxtail.client.version");
  Take(settings, "foxtail.client.ipAddress");
  std::string database = Take(settings, "use:database").value_or("");
  if (!caller.proxy_user.empty()) {
    Take(settings, gateway::kProxyUser.key());
    settings[gateway::kProxyUser.key()] = caller.proxy_user;
  }
  return {
      .login = std::move(login),
      .address = caller.address,
      .catalog = std::move(catalog),
      .database = std::move(database),
      .settings = std::move(settings),
      .client = {.version = std::min<int>(request.protocol, foxtail::hive::ProtocolVersion::V10),
                 .frontend = caller.frontend}};
}

std::map<std::string, std::string> DriverConfiguration(
    const foxtail::hive::OpenSessionRequest& request, const gateway::Handle& launch) {
  gateway::ClientSettings settings = request.configuration;
  using arrow::util::base64_encode;
  return {{kFetchSizeKey, Take(settings, kFetchSizeKey).value_or("1000")},
          {"kyuubi.session.engine.launch.handle.guid", base64_encode(launch.id.bytes())},
          {"kyuubi.session.engine.launch.handle.secret", base64_encode(launch.secret.bytes())},
          {"kyuubi.session.engine.launch.support.result", "true"}};
}

gateway::StatementRequest ToStatementRequest(
    const foxtail::hive::ExecuteStatementRequest& request) {
  constexpr std::int64_t kLongestTimeout = INT32_MAX;
  gateway::StatementRequest statement{.sql = request.statement,
                                      .overlay = request.overlay,
                                      .timeout = std::chrono::seconds(std::clamp<std::int64_t>(
                                          request.timeout_seconds, 0, kLongestTimeout))};

  if (Take(statement.overlay, "foxtail.operation.get.current.catalog")) {
    statement.sql = "SELECT current_catalog() AS TABLE_CAT";
  }
  if (const auto catalog = Take(statement.overlay, "foxtail.operation.set.current.catalog")) {
    statement.sql = "SET CATALOG " + QuoteHiveString(*catalog);
  }
  if (Take(statement.overlay, "foxtail.operation.get.current.database")) {
    statement.sql = "SELECT current_database() AS TABLE_SCHEM";
  }
  if (const auto database = Take(statement.overlay, "foxtail.operation.set.current.database")) {
    statement.sql = "USE " + QuoteHiveName(*database);
  }
  return statement;
}

}  // namespace foxtail::frontends::hive
