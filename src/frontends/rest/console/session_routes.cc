#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "frontends/rest/console/routes.h"
#include "frontends/rest/console/settings.h"
#include "frontends/rest/console/views.h"
#include "frontends/rest/settings.h"
#include "frontends/rest/views.h"
#include "gateway/settings.h"
#include "security/redaction.h"

namespace foxtail::frontends::rest::console {
namespace {

constexpr const char* kHandle = "sessionHandle";
constexpr std::string_view kStates[] = {"starting", "active", "idle", "failed"};

// A session, with what is read of it only once so that its filter and its view agree.
struct Sighting {
  gateway::SessionView view;
  std::string name;
  gateway::EngineDescription engine;  // Empty during the launch.
  std::string failure;
  std::int64_t running = 0;

  [[nodiscard]] std::int64_t idle_millis() const {
    return running > 0 ? 0 : view.idle_time.count();
  }
  [[nodiscard]] std::string_view state() const {
    if (!failure.empty()) return "failed";
    if (engine.id.empty()) return "starting";
    return running > 0 ? "active" : "idle";
  }
};

std::vector<Sighting> Sight(Api& api, std::vector<gateway::SessionView> views) {
  std::vector<Sighting> sightings;
  for (gateway::SessionView& view : views) {
    const gateway::Session& session = *view.session;
    const gateway::SessionSettings settings = session.settings();
    const std::optional<Error> failure = session.failure();
    const std::int64_t running = CountRunning(view.operations);
    sightings.push_back({std::move(view), kSessionName.Get(*settings.values()),
                         session.engine().value_or(gateway::EngineDescription()),
                         failure ? security::Redacted(failure->what()) : "", running});
  }
  // A session learns of its engine's end only when it is next used. The engines are listed second,
  // so that one which has just started is among them.
  std::set<std::string> alive;
  for (const engines::EngineSummary& engine : api.gateway.engines().List()) alive.insert(engine.id);
  for (Sighting& each : sightings) {
    if (each.failure.empty() && !each.engine.id.empty() && !alive.contains(each.engine.id)) {
      each.failure = "Its engine has ended";
    }
  }
  return sightings;
}

Json SummaryOf(const Api& api, const Sighting& sighting) {
  const gateway::Session& session = *sighting.view.session;
  return {{"id", session.handle().id.ToString()},
          {"name", sighting.name},
          {"user", session.identity().user},
          {"login", session.identity().login},
          {"address", session.identity().address},
          {"frontend", session.frontend()},
          {"state", sighting.state()},
          {"error", OrNull(sighting.failure)},
          {"opened", EpochMillis(session.opened())},
          {"idleMillis", sighting.idle_millis()},
          {"runningOperations", sighting.running},
          {"totalOperations", sighting.view.total_operations},
          {"engineId", OrNull(sighting.engine.id)},
          {"engineName", OrNull(sighting.engine.name)},
          {"engineUrl", UrlOrNull(sighting.engine.info.url)},
          {"gateway", api.instance()}};
}

gateway::SessionView Find(Api& api, const Request& request, const Uuid& id) {
  std::vector<gateway::SessionView> views = api.gateway.directory().View(id);
  if (!views.empty() && Oversees(request, views[0].session->identity().login)) {
    return std::move(views[0]);
  }
  throw Error(ErrorKind::kInvalidHandle,
              fmt::format("Invalid SessionHandle {}: it is unknown, closed, expired or another "
                          "user's",
                          id.ToString()));
}

Json DetailOf(Api& api, const gateway::SessionView& view) {
  Json detail = SummaryOf(api, Sight(api, {view}).front());
  detail["settings"] = ClientsSettings(view.session->settings());
  return detail;
}

Json List(Api& api, Request& request) {
  const Window window(request);
  const Search search(request);
  const std::string user = request.Query("user");
  const std::string engine = request.Query("engine");
  const std::string state = QueryChoice(request, "state", kStates);
  std::vector<Sighting> sightings = Sight(api, VisibleSessions(api, request));
  std::erase_if(sightings, [&](const Sighting& each) {
    const gateway::Identity& identity = each.view.session->identity();
    return (!user.empty() && identity.user != user) ||
           (!engine.empty() && each.engine.id != engine) ||
           (!state.empty() && each.state() != state) ||
           !search.In({each.view.session->handle().id.ToString(), each.name, identity.user,
                       identity.login, identity.address, each.engine.name});
  });
  std::ranges::stable_sort(sightings, std::greater(),
                           [](const Sighting& each) { return each.view.session->opened(); });
  const Window::Order order = SortAsAsked<Sighting>(
      request, sightings,
      {{"idle", "idleMillis", [](const Sighting& each) { return each.idle_millis(); }},
       {"operations", "totalOperations",
        [](const Sighting& each) { return each.view.total_operations; }}},
      HighestFirst("opened"));
  return window.Merge(
      api, request, sightings.size(), [&](std::size_t at) { return SummaryOf(api, sightings[at]); },
      order);
}

Json Describe(Api& api, Request& request) {
  const Uuid id = request.Id(kHandle);
  if (ForwardToHolder(api, request, id)) return nullptr;
  return DetailOf(api, Find(api, request, id));
}

Json Close(Api& api, Request& request) {
  if (request.caller().is_administrator) request.event().kind = "admin";
  const Uuid id = request.Id(kHandle);
  if (ForwardToHolder(api, request, id)) return nullptr;
  const gateway::Identity identity = Find(api, request, id).session->identity();
  request.event().user = identity.user;
  api.gateway.CloseSession(id, identity.login == request.caller().login
                                   ? "its user closed it"
                                   : "an administrator closed it");
  return nullptr;
}

// ---- The editor's

Json Open(Api& api, Request& request) {
  const Duration max_idle = kSessionIdleTimeout.Get(api.settings());
  gateway::SessionRequest opening = SessionRequestOf(request, kFrontend);
  opening.max_idle = max_idle;
  const auto [session, launch] = api.gateway.OpenSession(opening);
  const Duration own = gateway::kSessionIdleTimeout.Get(*session->settings().values());
  const bool either_is_endless = own == Duration::zero() || max_idle == Duration::zero();
  const Duration idle = either_is_endless ? std::max(own, max_idle) : std::min(own, max_idle);
  return {{"id", session->handle().id.ToString()},
          {"launchId", launch->handle().id.ToString()},
          {"idleTimeoutMillis", idle.count()}};
}

Json KeepAlive(Api& api, Request& request) {
  const gateway::SessionPtr session = SessionToWorkIn(api, request);
  return session ? DetailOf(api, Find(api, request, session->handle().id)) : Json();
}

constexpr Route kRoutes[] = {
    {"GET console/sessions", List},
    {"POST console/sessions", Open},
    {"GET console/sessions/*", Describe},
    {"DELETE console/sessions/*", Close},
    {"POST console/sessions/*/keepalive", KeepAlive},
};

}  // namespace

std::span<const Route> SessionRoutes() { return kRoutes; }

}  // namespace foxtail::frontends::rest::console
