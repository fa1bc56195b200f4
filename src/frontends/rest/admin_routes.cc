#include <fmt/format.h>

#include <set>

#include "base/http/client.h"
#include "base/log.h"
#include "engines/settings.h"
#include "frontends/rest/routes.h"
#include "frontends/rest/views.h"
#include "gateway/settings.h"

namespace foxtail::frontends::rest {
namespace {

// ---- Sessions and operations

// Takes the JSON of a session or an operation.
auto FilterOf(const Request& request, const char* user_member) {
  constexpr std::string_view kTypes[] = {"INTERACTIVE", "BATCH"};
  const std::string given = request.Query("sessionType");
  return [users = SplitList(request.Query("users"), ','), user_member,
          type = given.empty() ? given : Choose("sessionType", given, kTypes)](const Json& item) {
    return (type.empty() || item["sessionType"] == type) &&
           (users.empty() || std::ranges::count(users, item[user_member].get<std::string>()) > 0);
  };
}

Json ListSessions(Api& api, Request& request) {
  const Sessions sessions = SessionsFor(api, request, true);
  const auto wanted = FilterOf(request, "user");
  Json list = Json::array();
  const auto add = [&](Json item) {
    if (wanted(item)) list.push_back(std::move(item));
  };
  for (const auto& view : sessions.interactive) add(SessionData(view, api.instance()));
  for (const auto& batch : sessions.batches) add(SessionData(batch));
  return WithPeersLists(api, request, std::move(list));
}

Json ListOperations(Api& api, Request& request) {
  const Sessions sessions = SessionsFor(api, request, true);
  const auto wanted = FilterOf(request, "sessionUser");
  const std::string session = ToLower(request.Query("sessionHandle"));
  Json list = Json::array();
  const auto add = [&](Json item) {
    if (wanted(item) && (session.empty() || item["sessionId"] == session)) {
      list.push_back(std::move(item));
    }
  };
  for (const auto& view : sessions.interactive) {
    for (const auto& operation : view.operations) {
      add(OperationData(*view.session, *operation, api.instance()));
    }
  }
  for (const auto& batch : sessions.batches) add(OperationData(batch));
  return WithPeersLists(api, request, std::move(list));
}

template <bool WholeSession>
Json Close(Api& api, Request& request) {
  request.RequireAdministrator();
  const Uuid id = request.Id(WholeSession ? "sessionHandle" : "operationHandle");
  if (ForwardToHolder(api, request, id)) return nullptr;
  const gateway::Directory& directory = api.gateway.directory();
  if (const auto batch = BatchBehind(api, request, id)) {
    CancelBatch(api, *batch);
  } else if (WholeSession) {
    api.gateway.CloseSession(directory.SessionHandle(id).id, "an administrator closed it");
  } else {
    api.gateway.CloseOperation(directory.OperationHandle(id).id, "an administrator closed it");
  }
  return nullptr;
}

// ---- Engines and gateways

// Empty if the query does not have it.
template <typename T>
std::string QuerySetting(const Request& request, const char* name, const Setting<T>& setting) {
  const std::string given = request.Query(name);
  try {
    return given.empty() ? given : setting.Get({{setting.key(), given}});
  } catch (const Error& error) {
    BadField(name, error.what());
  }
}

// An empty member matches all.
struct EngineFilter {
  explicit EngineFilter(const Request& request)
      : type(QuerySetting(request, "type", engines::kEngineType)),
        share_level(QuerySetting(request, "sharelevel", engines::kShareLevel)),
        subdomain(QuerySetting(request, "subdomain", engines::kSubdomain)),
        user(request.Query("proxyUser")) {
    if (user.empty()) user = request.Query("hive.server2.proxy.user");
    if (!user.empty() && user != request.caller().login) request.RequireAdministrator();
  }

  [[nodiscard]] bool Matches(const engines::EngineKey& key, Api& api) const {
    if ((!type.empty() && key.type != type) || (!subdomain.empty() && key.subdomain != subdomain) ||
        !(share_level.empty() || share_level.starts_with(key.share_level))) {
      return false;
    }
    return user.empty() || WouldServe(api, key, user);
  }

  std::string type;
  std::string share_level;
  std::string subdomain;
  std::string user;
};

Json ListEngines(Api& api, Request& request) {
  EngineFilter filter(request);
  if (!request.caller().is_administrator) filter.user = request.caller().login;
  Json list = Json::array();
  for (const engines::EngineSummary& engine : api.gateway.engines().List()) {
    if (!engine.info || engine.dismissed || !filter.Matches(engine.key, api)) continue;
    list.push_back({{"version", engine.info->version},
                    {"user", engine.key.owner},
                    {"engineType", engine.key.type},
                    {"sharelevel", engine.key.share_level},
                    {"subdomain", engine.key.subdomain},
                    {"instance", engine.info->instance},
                    {"namespace", engine.key.ToString()},
                    {"attributes",
                     {{"refId", engine.id},
                      {"kyuubi.engine.url", engine.info->url},
                      {"gateway", engine.borrowed ? "" : api.instance()}}}});
  }
  // An engine that several gateways use is listed once, as its own gateway knows it.
  std::map<std::string, Json> by_id;
  for (Json& engine : WithPeersLists(api, request, std::move(list))) {
    Json& kept = by_id[engine["attributes"]["refId"]];
    if (kept.is_null() || kept["attributes"]["gateway"] == "") kept = std::move(engine);
  }
  list = Json::array();
  for (auto& [id, engine] : by_id) list.push_back(std::move(engine));
  return list;
}

void RequireAllDone(const std::vector<Peers::Answer>& answers) {
  for (const Peers::Answer& answer : answers) {
    if (answer.status == 200) continue;
    throw Error(ErrorKind::kUnavailable,
                fmt::format("It is done here, but not on the gateway at {}: {}", answer.instance,
                            answer.body));
  }
}

Json DeleteEngines(Api& api, Request& request) {
  EngineFilter filter(request);
  const bool at_once = request.QueryFlag("kill");
  if (filter.user.empty()) filter.user = request.caller().login;
  const auto defaults = api.configuration.ForUser(filter.user);
  if (filter.type.empty()) filter.type = engines::kEngineType.Get(*defaults);
  if (filter.share_level.empty()) filter.share_level = engines::kShareLevel.Get(*defaults);
  if (filter.share_level != "USER" && filter.share_level != "CONNECTION") {
    request.RequireAdministrator();
  }
  std::set<engines::EngineKey> keys;
  Json ids = Json::array();
  for (const engines::EngineSummary& engine : api.gateway.engines().List()) {
    if ((engine.dismissed && !at_once) || !filter.Matches(engine.key, api)) continue;
    keys.insert(engine.key);
    if (!engine.borrowed) ids.push_back(engine.id);
  }
  api.gateway.engines().Dismiss(keys, at_once);
  const std::vector<Peers::Answer> answers = api.peers.AskAll(request);
  RequireAllDone(answers);
  for (const Peers::Answer& answer : answers) {
    const Json theirs = Json::parse(answer.body).at("engineIds");
    ids.insert(ids.end(), theirs.begin(), theirs.end());
  }
  return {{"engineIds", std::move(ids)}};
}

Json ListServers(Api& api, Request& request) {
  request.RequireAdministrator();
  Json list = Json::array();
  for (const metadata::Member& member : api.membership.Members()) {
    if (!member.alive()) continue;
    const Endpoint thrift = Endpoint::Parse(member.thrift);
    list.push_back({{"nodeName", member.id},
                    {"namespace", "/foxtail"},
                    {"instance", member.thrift},
                    {"host", thrift.host},
                    {"port", thrift.port},
                    {"attributes",
                     {{"version", member.version},
                      {"kyuubiInstance", member.instance},
                      {"startTime", std::to_string(member.started)}}},
                    {"status", "Running"}});
  }
  return list;
}

Json Refresh(Api& api, Request& request) {
  constexpr std::string_view kParts[] = {"user_defaults_conf", "unlimited_users",
                                         "deny_users",         "deny_ips",
                                         "hadoop_conf",        "kubernetes_conf"};
  static const std::map<std::string, const gateway::Admission::List*> kLists = {
      {"unlimited_users", &gateway::kUnlimitedUsers},
      {"deny_users", &gateway::kDeniedUsers},
      {"deny_ips", &gateway::kDeniedAddresses}};
  request.RequireAdministrator();
  const std::string part = Choose("config", request.subject(), kParts);
  const auto list = kLists.find(part);
  if (part != kParts[0] && list == kLists.end()) {
    return {{"message", "Gateways keep no copy of it: each engine and job reads it as it starts"}};
  }
  {
    const std::scoped_lock lock(api.refreshing);
    Configuration later(api.configuration.registry());
    try {
      api.read_settings(later);
    } catch (const Error& error) {
      throw Refusal(409, fmt::format("Nothing has changed. {}", error.what()));
    }
    list == kLists.end() ? api.configuration.TakeUserDefaults(later)
                         : api.gateway.admission().Refresh(*list->second, later.gateway());
  }
  LogInfo("{} has refreshed {}", Printable(request.caller().login), part);
  RequireAllDone(api.peers.AskAll(request));
  return {{"message", fmt::format("Every gateway has read {} again", part)}};
}

// ---- The table store, which checks the owner

Json PassToStore(Api& api, Request& request, const std::string& target) {
  const StoreAnswer answer = AskStore(api, api.store_access(request.caller().login),
                                      request.exchange().request().head().method, target);
  if (answer.status != 200) request.event().outcome = "failed";
  request.exchange().Send(answer.status, "application/json", answer.body);
  return nullptr;
}

constexpr Route kRoutes[] = {
    {"GET admin/sessions", ListSessions},
    {"DELETE admin/sessions/*", Close<true>},
    {"GET admin/operations", ListOperations},
    {"DELETE admin/operations/*", Close<false>},
    {"GET admin/engine", ListEngines},
    {"DELETE admin/engine", DeleteEngines},
    {"GET admin/server", ListServers},
    {"POST admin/refresh/*", Refresh},
    {"GET tables",
     [](Api& api, Request& request) { return PassToStore(api, request, "/v1/tables"); }},
    {"DELETE tables/*",
     [](Api& api, Request& request) {
       return PassToStore(api, request, "/v1/tables/" + http::Escape(request.subject()));
     }},
};

}  // namespace

std::span<const Route> AdminRoutes() { return kRoutes; }

bool WouldServe(Api& api, const engines::EngineKey& key, const std::string& user) {
  Settings at_its_level = api.settings();
  at_its_level[engines::kShareLevel.key()] = key.share_level;
  std::vector<std::string> groups;
  if (key.share_level == "GROUP") groups = api.gateway.authority().groups().Of(user);
  const engines::EngineKey own = engines::CandidateKeys(user, at_its_level, groups).front();
  return own.share_level == key.share_level && own.owner == key.owner;
}

StoreAnswer AskStore(const Api& api, const engines::StoreAccess& store, const std::string& method,
                     const std::string& target) {
  constexpr Duration kPatience{30'000};
  constexpr std::size_t kMaxBytes = std::size_t{64} << 20;
  if (store.address.empty())
    throw Error(ErrorKind::kInvalidState, "This gateway runs no table store");
  http::Call call(Endpoint::Parse(store.address),
                  {method, target, {{"Authorization", "Bearer " + store.token}}}, kPatience, {},
                  api.trust);
  return {call.response().head().status, call.response().ReadAll(kMaxBytes)};
}

}  // namespace foxtail::frontends::rest
