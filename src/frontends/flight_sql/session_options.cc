#include "frontends/flight_sql/session_options.h"

#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "gateway/settings.h"

namespace foxtail::frontends::flight_sql {
namespace {

namespace flight = arrow::flight;

constexpr const char* kCatalog = "catalog";
constexpr const char* kSchema = "schema";

struct AsText {
  using Text = std::optional<std::string>;

  Text operator()(std::monostate /*erased*/) const { return std::nullopt; }
  Text operator()(const std::vector<std::string>& items) const {
    return fmt::to_string(fmt::join(items, ","));
  }
  Text operator()(const auto& value) const { return fmt::to_string(value); }
};

std::string Quoted(std::string_view text) {
  std::string quoted = "`";
  for (const char c : text) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

// As a statement, so that the rules and the audit log are those of SQL.
std::string StatementFor(const std::string& key, const std::optional<std::string>& value) {
  if (key != kCatalog && key != kSchema) {
    return value ? fmt::format("SET {}={}", Quoted(key), Quoted(*value)) : "RESET " + Quoted(key);
  }
  if (!value) throw Error(ErrorKind::kInvalidInput, fmt::format("A session needs a {}", key));
  return (key == kCatalog ? "SET CATALOG " : "USE ") + Quoted(*value);
}

bool IsForConnecting(const SettingRegistry& registry, const std::string& key) {
  const SettingSpec* spec = registry.Find(CanonicalKey(key));
  return spec != nullptr && spec->scope == Scope::kConnection;
}

void SetOption(Visit& visit, const std::string& key, const std::optional<std::string>& value) {
  Client& client = visit.client();
  const SettingRegistry& registry = visit.surroundings().configuration.registry();
  if (value && IsForConnecting(registry, key)) {
    std::ignore = registry.Check(key, *value, Scope::kConnection);
    if (client.Wish(key, *value)) return;
  }
  gateway::StatementRequest request{.sql = StatementFor(key, value)};
  if (request.sql.find("${") != std::string::npos) {
    request.overlay[gateway::kSubstituteVariables.key()] = "false";
  }
  Execution(visit.gateway(), visit.Session(client), request, {}).Await(visit.stop_token());
}

}  // namespace

flight::SetSessionOptionsResult SetOptions(Visit& visit,
                                           const flight::SetSessionOptionsRequest& request) {
  using enum flight::SetSessionOptionErrorValue;
  std::vector<std::string> keys;
  keys.reserve(request.session_options.size());
  for (const auto& [key, value] : request.session_options) keys.push_back(key);
  // The others open the session.
  std::ranges::stable_partition(keys, [&](const std::string& key) {
    return IsForConnecting(visit.surroundings().configuration.registry(), key);
  });

  flight::SetSessionOptionsResult result;
  for (const std::string& key : keys) {
    try {
      SetOption(visit, key, std::visit(AsText(), request.session_options.at(key)));
    } catch (const Error& error) {
      const bool invalid =
          error.kind() == ErrorKind::kInvalidInput || error.kind() == ErrorKind::kSql;
      if (keys.size() == 1 || (!invalid && error.kind() != ErrorKind::kDenied)) throw;
      result.errors[key] = {invalid ? kInvalidValue : kError};
    }
  }
  return result;
}

flight::GetSessionOptionsResult GetOptions(Visit& visit) {
  const gateway::SessionPtr session = visit.Session(visit.client());
  const auto read_place = [](engines::EngineSession& engine, engines::Call& call) {
    const engines::SessionState state = engine.State(call);
    const SchemaPtr schema = TextSchema({kCatalog, kSchema});
    return engines::Result{.schema = schema,
                           .first = MakeBatch(schema, {{state.catalog, state.database}})};
  };
  Execution listing(visit.gateway(),
                    [&] { return visit.gateway().ReadCatalog(session, read_place); });
  const BatchPtr place = listing.Next(visit.stop_token());

  flight::GetSessionOptionsResult result;
  for (const auto& [key, value] : session->settings().Visible()) {
    result.session_options[key] = value;
  }
  for (const char* key : {kCatalog, kSchema}) {
    result.session_options[key] =
        static_cast<const arrow::StringArray&>(*place->GetColumnByName(key)).GetString(0);
  }
  return result;
}

}  // namespace foxtail::frontends::flight_sql
