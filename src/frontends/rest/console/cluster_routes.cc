#include <algorithm>
#include <map>

#include "frontends/rest/console/routes.h"
#include "frontends/rest/console/series.h"
#include "monitoring/monitor.h"

namespace foxtail::frontends::rest::console {
namespace {

// On this gateway, of what the caller oversees.
Json FiguresHere(Api& api, const Request& request) {
  const std::vector<gateway::SessionView> sessions = VisibleSessions(api, request);
  std::int64_t running = 0;
  for (const gateway::SessionView& view : sessions) running += CountRunning(view.operations);
  std::vector<engines::EngineSummary> engines = VisibleEngines(api, request);
  std::erase_if(engines, [](const engines::EngineSummary& engine) { return engine.borrowed; });
  return {{"sessions", sessions.size()},
          {"runningOperations", running},
          {"engines", engines.size()},
          {"startingEngines",
           std::ranges::count_if(engines, [](const auto& engine) { return !engine.info; })}};
}

Json Overview(Api& api, Request& request) {
  Json figures = FiguresHere(api, request);
  Json series = SeriesOf(api.monitor.SamplesAfter(), api.monitor.sample_interval());
  Gathered others = Gather(api, request);
  for (const Json& other : others.answers) {
    for (const auto& [name, value] : figures.items()) {
      value = value.get<std::int64_t>() + other.at("figures").at(name).get<std::int64_t>();
    }
    AddSeries(series, other.at("series"));
  }
  if (!request.caller().through_peer) {
    const auto count = [&](const char* state) {
      return api.batches.queue().Count(
          {.owner = request.caller().is_administrator ? "" : request.caller().login,
           .state = state});
    };
    figures["queuedBatches"] = count("INITIALIZED") + count("PENDING");
    figures["runningBatches"] = count("RUNNING");
  }
  return {{"figures", std::move(figures)},
          {"gateways", others.answers.size() + 1},
          {"series", std::move(series)},
          {"unreachable", std::move(others.unreachable)}};
}

Json ListGateways(Api& api, Request& request) {
  request.RequireAdministrator();
  Json own = FiguresHere(api, request);
  own.erase("startingEngines");
  own["draining"] = api.gateway.draining();
  const std::string& own_id = api.membership.self().id;
  Json loads{{own_id, std::move(own)}};
  if (request.caller().through_peer) return loads;

  Gathered others = Gather(api, request);
  for (const Json& other : others.answers) loads.update(other);
  std::vector<metadata::Member> members = api.membership.Members();
  std::ranges::stable_sort(members, {}, &metadata::Member::instance);
  Json items = Json::array();
  for (const metadata::Member& member : members) {
    const char* state = member.stopped ? "stopped" : (member.alive() ? "running" : "lost");
    items.push_back({{"id", member.id},
                     {"instance", member.instance},
                     {"thrift", member.thrift},
                     {"version", member.version},
                     {"started", member.started},
                     {"state", state},
                     {"self", member.id == own_id},
                     {"load", loads.value(member.id, Json())}});
  }
  return PageOf(std::move(items), std::ssize(members), std::move(others.unreachable));
}

constexpr Route kRoutes[] = {
    {"GET console/overview", Overview},
    {"GET console/gateways", ListGateways},
};

}  // namespace

std::span<const Route> ClusterRoutes() { return kRoutes; }

}  // namespace foxtail::frontends::rest::console
