#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "frontends/rest/console/log_tail.h"
#include "frontends/rest/console/routes.h"
#include "frontends/rest/console/views.h"

namespace foxtail::frontends::rest::console {
namespace {

using engines::EngineSummary;

constexpr const char* kHandle = "engine";
constexpr std::string_view kStates[] = {"starting", "running", "draining"};
constexpr std::string_view kOrders[] = {"sessions"};

Error Unknown(const std::string& id) {
  return {ErrorKind::kInvalidHandle,
          fmt::format("Invalid engine {}: it is unknown, stopped or another user's", id)};
}

// For one that the caller can see.
bool MayManage(const Request& request, const EngineSummary& engine) {
  return request.caller().is_administrator || engine.key.personal();
}

std::optional<EngineSummary> FindHere(Api& api, const Request& request, const std::string& id) {
  std::vector<EngineSummary> engines = VisibleEngines(api, request);
  const auto found = std::ranges::find(engines, id, &EngineSummary::id);
  return found == engines.end() ? std::nullopt : std::optional(std::move(*found));
}

Json ViewOf(const Api& api, const Request& request, const EngineSummary& engine) {
  const auto& info = engine.info;
  return {{"id", engine.id},
          {"name", engine.key.ToString()},
          {"type", engine.key.type},
          {"shareLevel", engine.key.share_level},
          {"owner", engine.key.owner},
          {"subdomain", engine.key.subdomain},
          {"state", kStates[engine.dismissed ? 2 : (info ? 1 : 0)]},
          {"product", info ? Json(info->product) : Json()},
          {"version", info ? Json(info->version) : Json()},
          {"instance", info ? Json(info->instance) : Json()},
          {"url", info ? UrlOrNull(info->url) : Json()},
          {"sessions", engine.sessions},
          {"gateway", engine.borrowed ? "" : api.instance()},
          {"manageable", MayManage(request, engine)}};
}

// This is also what a peer is answered, so that the gateway that was asked can count an engine's
// sessions on all gateways before it filters.
Json EnginesHere(Api& api, const Request& request) {
  Json list = Json::array();
  for (const EngineSummary& engine : VisibleEngines(api, request)) {
    list.push_back(ViewOf(api, request, engine));
  }
  return list;
}

// By id. An engine that several gateways use is as its own gateway knows it.
std::map<std::string, Json> Merged(Json own, std::vector<Json> others) {
  others.push_back(std::move(own));
  std::map<std::string, Json> by_id;
  for (Json& list : others) {
    for (Json& engine : list) {
      Json& kept = by_id[engine["id"]];
      const int sessions =
          engine.value("sessions", 0) + (kept.is_null() ? 0 : kept.value("sessions", 0));
      if (kept.is_null() || kept["gateway"] == "") kept = std::move(engine);
      kept["sessions"] = sessions;
    }
  }
  return by_id;
}

Json List(Api& api, Request& request) {
  const Window window(request);
  const Search search(request);
  const std::string type = ToUpper(request.Query("type"));
  const std::string state = QueryChoice(request, "state", kStates);
  const std::string order = QueryChoice(request, "order", kOrders);
  if (request.caller().through_peer) return EnginesHere(api, request);

  Gathered others = Gather(api, request);
  Json wanted = Json::array();
  for (auto& [id, engine] : Merged(EnginesHere(api, request), std::move(others.answers))) {
    if ((type.empty() || engine["type"] == type) && (state.empty() || engine["state"] == state) &&
        search.In({id, engine["name"].get_ref<const std::string&>()})) {
      wanted.push_back(std::move(engine));
    }
  }
  const Window::Order by_name = [](const Json& a, const Json& b) { return a["name"] < b["name"]; };
  return window.Cut(std::move(wanted), order.empty() ? by_name : HighestFirst(order),
                    std::move(others.unreachable));
}

Json Describe(Api& api, Request& request) {
  const std::string id = request.Id(kHandle).ToString();
  if (request.caller().through_peer) return EnginesHere(api, request);
  Gathered others = Gather(api, request);
  auto engine = Merged(EnginesHere(api, request), std::move(others.answers)).extract(id);
  if (engine) return std::move(engine.mapped());
  if (others.unreachable.empty()) throw Unknown(id);
  throw Error(ErrorKind::kUnavailable,
              fmt::format("The engine may be with the gateway at {}, which does not answer",
                          others.unreachable[0].get<std::string>()));
}

// Among `answers`, one that is not "unknown": a success before all.
const Peers::Answer* Telling(const std::vector<Peers::Answer>& answers) {
  auto found = std::ranges::find(answers, 200, &Peers::Answer::status);
  if (found == answers.end()) {
    found = std::ranges::find_if(answers, [](const auto& answer) { return answer.status != 404; });
  }
  return found == answers.end() ? nullptr : &*found;
}

// Every gateway that uses the engine has to let go of it.
Json Stop(Api& api, Request& request) {
  request.event().kind = "admin";
  const std::string id = request.Id(kHandle).ToString();
  const bool at_once = request.QueryFlag("kill");
  const std::optional<EngineSummary> here = FindHere(api, request, id);
  if (here) {
    if (!MayManage(request, *here)) request.RequireAdministrator();
    request.event().text = here->key.ToString();
    api.gateway.engines().DismissOne(id, at_once);
  }
  std::vector<Peers::Answer> answers = api.peers.AskAll(request);
  if (here && !here->borrowed) return nullptr;
  if (const Peers::Answer* answer = Telling(answers)) {
    Relay(request, *answer);
  } else if (!here) {
    throw Unknown(id);
  }
  return nullptr;
}

// The log of an engine that has died matters most, and then only its statements tell whose it was.
bool WasCallersOwn(Api& api, const Request& request, const std::string& id) {
  return std::ranges::any_of(api.gateway.recent().List(), [&](const auto& operation) {
    const gateway::OperationReport& report = operation->report;
    return report.venue.engine_id == id && report.origin.identity.user == request.caller().login &&
           engines::EngineKey{.share_level = SplitList(report.venue.engine_name, '/').at(1)}
               .personal();
  });
}

// False if the caller knows of no such engine here. Throws if its log is not for the caller.
bool MayReadLog(Api& api, const Request& request, const std::string& id) {
  if (request.caller().is_administrator) return true;
  const std::optional<EngineSummary> engine = FindHere(api, request, id);
  if (!engine && !WasCallersOwn(api, request, id)) return false;
  if (engine && !MayManage(request, *engine)) request.RequireAdministrator();
  if (!api.gateway.authority().RulesFor(request.caller().login).empty()) {
    throw Error(ErrorKind::kDenied,
                "An engine's log may show the filters and masks of your access rules, so only an "
                "administrator can read it");
  }
  return true;
}

Json Log(Api& api, Request& request) {
  const std::string id = request.Id(kHandle).ToString();
  const std::int64_t from = request.QueryNumber("from", -1, 0);
  const std::filesystem::path file = api.engine_logs / (id + ".log");
  const bool is_known = MayReadLog(api, request, id);
  if (is_known && exists(file)) {
    LogTail tail = LogTail::Read(file, from < 0 ? std::nullopt : std::optional(from));
    return LogChunk(std::move(tail.lines), tail.next, tail.more);
  }
  // One that waits for its turn to start has no file yet.
  if (const auto engine = FindHere(api, request, id); engine && !engine->borrowed) {
    return LogChunk({}, 0);
  }
  const std::vector<Peers::Answer> answers = api.peers.AskAll(request);
  const Peers::Answer* answer = Telling(answers);
  if (answer == nullptr) throw Unknown(id);
  Relay(request, *answer);
  return nullptr;
}

constexpr Route kRoutes[] = {
    {"GET console/engines", List},
    {"GET console/engines/*", Describe},
    {"DELETE console/engines/*", Stop},
    {"GET console/engines/*/log", Log},
};

}  // namespace

std::span<const Route> EngineRoutes() { return kRoutes; }

}  // namespace foxtail::frontends::rest::console
