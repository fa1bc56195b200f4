#include "frontends/rest/frontend.h"

#include <fmt/ranges.h>

#include <set>
#include <utility>

#include "base/log.h"
#include "base/sockets.h"
#include "base/version.h"
#include "frontends/rest/audit.h"
#include "frontends/rest/routes.h"
#include "frontends/rest/settings.h"
#include "frontends/sign_in.h"
#include "gateway/settings.h"

namespace foxtail::frontends::rest {
namespace {

constexpr Duration kPatience{60'000};

Json Ping(Api& /*api*/, Request& request) {
  request.exchange().Send(200, "text/plain", "pong");
  return nullptr;
}

// No other route takes HEAD: a fetch would lose its rows, and a peer's answer would have no end.
constexpr Route kGeneralRoutes[] = {
    {"GET ping", Ping},
    {"HEAD ping", Ping},
    {"GET openapi.yaml",
     [](Api&, Request& request) {
       request.exchange().Send(200, "application/yaml", OpenApi());
       return Json();
     }},
    {"GET version", [](Api&, Request&) { return Json{{"version", Version()}}; }},
    {"GET webui/config", [](Api&, Request&) { return Json{{"engineUIProxyEnabled", false}}; }},
};

int StatusOf(const std::exception& thrown) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&thrown)) return refusal->status();
  return HttpStatusOf(thrown);
}

void SendJson(http::Exchange& exchange, int status, const Json& body, http::Headers headers = {}) {
  headers.emplace("Cache-Control", "no-store");
  exchange.Send(status, "application/json",
                body.is_null() ? "" : body.dump(-1, ' ', false, Json::error_handler_t::replace),
                headers);
}

struct KnownRoute {
  std::string method;
  std::vector<std::string> path;
  Json (*serve)(Api&, Request&);

  // The parts of `given` where the path has *.
  [[nodiscard]] std::optional<std::vector<std::string>> Match(
      const std::vector<std::string>& given) const {
    if (given.size() != path.size()) return std::nullopt;
    std::vector<std::string> subjects;
    for (std::size_t at = 0; at < path.size(); ++at) {
      if (path[at] == "*") {
        subjects.push_back(given[at]);
      } else if (path[at] != given[at]) {
        return std::nullopt;
      }
    }
    return subjects;
  }
};

std::vector<KnownRoute> AllRoutes() {
  std::vector<KnownRoute> all;
  for (const std::span<const Route> routes :
       {std::span<const Route>(kGeneralRoutes), SessionRoutes(), OperationRoutes(), BatchRoutes(),
        AdminRoutes()}) {
    for (const Route& route : routes) {
      const std::vector<std::string> words = SplitList(route.pattern, ' ');
      all.push_back({words[0], SplitList("api/v1/" + words[1], '/'), route.serve});
    }
  }
  return all;
}

}  // namespace

class Frontend::Parts {
 public:
  Parts(FileDescriptor listener, Surroundings surroundings)
      : api_{std::move(surroundings)},
        administrators_(kAdministrators.Get(api_.settings())),
        sign_in_(api_.authenticator, api_.settings(), "rest"),
        server_(
            std::move(listener),
            {api_.settings(),
             {kBindHost.Get(api_.settings()), Endpoint::Parse(api_.instance()).host}},
            api_.clock, kMaxConnections.Get(api_.settings()), kPatience,
            [this](http::Exchange& exchange) { Serve(exchange); },
            tls::Identity::From(api_.settings())) {}

  ~Parts() {
    api_.stopping.request_stop();
    api_.peers.StopWaiting();
  }

  void Sweep() {
    server_.Sweep();
    api_.peers.Sweep();
  }

 private:
  void Serve(http::Exchange& exchange) {
    try {
      Dispatch(exchange);
    } catch (const std::exception& thrown) {
      if (exchange.answered()) throw;
      const Error error = Error::From(thrown);
      const int status = StatusOf(thrown);
      if (status == 500) LogError("A REST request failed: {}", Printable(error.what(), 1000));
      Json body{{"message", error.what()}};
      if (error.kind() == ErrorKind::kSql) body["sqlState"] = error.sql_state();
      SendJson(exchange, status, body);
    }
  }

  void Dispatch(http::Exchange& exchange) {
    const http::Head& head = exchange.request().head();
    // A load balancer's check has no credentials.
    if (head.method == "HEAD" && head.target == "/api/v1/ping") {
      return exchange.Send(200, "text/plain", "pong");
    }
    const Caller caller = CallerOf(exchange);
    http::Target target = http::Target::Parse(head.target);
    const KnownRoute* first = nullptr;
    std::set<std::string> allowed;
    for (const KnownRoute& route : routes_) {
      auto subjects = route.Match(target.path);
      if (!subjects || (first != nullptr && route.path != first->path)) continue;
      first = &route;
      if (route.method == head.method) {
        Request request(exchange, std::move(target), std::move(*subjects), caller);
        return Answer(route, request);
      }
      allowed.insert(route.method);
    }
    if (allowed.empty()) throw Refusal(404, "There is no route " + Printable(head.target));
    const std::string methods = fmt::format("{}", fmt::join(allowed, ", "));
    SendJson(exchange, 405, {{"message", "This route takes " + methods}}, {{"Allow", methods}});
  }

  void Answer(const KnownRoute& route, Request& request) {
    security::AuditLog& log = api_.gateway.authority().audit();
    Json answer;
    try {
      answer = Follow(route, request);
    } catch (const std::exception& failure) {
      Audit(log, request, &failure);
      throw;
    }
    Audit(log, request, nullptr);
    if (!request.exchange().answered()) SendJson(request.exchange(), 200, answer);
  }

  Json Follow(const KnownRoute& route, Request& request) {
    // A statement may be large, and has to be read before it can be checked or passed on.
    if (route.path.back() == "statement") {
      const std::size_t limit = gateway::kMaxStatementSize.Get(api_.settings());
      std::ignore = request.Body(kMaxJsonBytes + limit, gateway::kMaxStatementSize.key());
    }
    if (request.caller().through_peer) {
      api_.peers.CheckBody(request.exchange().request(), request.Body());
    }
    return route.serve(api_, request);
  }

  [[nodiscard]] Caller CallerOf(http::Exchange& exchange) const {
    std::optional<Caller> caller;
    try {
      caller = api_.peers.Authenticate(exchange.request());
    } catch (const Error& error) {
      if (!api_.authenticator.required()) throw;
      api_.authenticator.Refuse(sign_in_.OriginOf(exchange), "PEER", error.what());
    }
    if (!caller) caller = {sign_in_.ByHeader(exchange), sign_in_.OriginOf(exchange).address};
    // A directory's user may happen to have the name of the gateway's account.
    caller->is_administrator =
        std::ranges::count(administrators_, caller->login) > 0 ||
        (!api_.authenticator.required() && caller->login == api_.system_user);
    return *caller;
  }

  Api api_;
  const std::vector<std::string> administrators_;
  const HttpSignIn sign_in_;
  const std::vector<KnownRoute> routes_ = AllRoutes();
  http::Server server_;
};

FileDescriptor Listen(const Settings& settings, const std::string& default_host) {
  const std::string own_host = kBindHost.Get(settings);
  try {
    return ListenTcp({own_host.empty() ? default_host : own_host,
                      static_cast<std::uint16_t>(kPort.Get(settings))});
  } catch (const Error& error) {
    throw Error(error.kind(),
                fmt::format("{}. The REST API's address comes from {} and its port from {}",
                            error.what(), kBindHost.key(), kPort.key()));
  }
}

Frontend::Frontend(FileDescriptor listener, Surroundings surroundings)
    : parts_(std::make_unique<Parts>(std::move(listener), std::move(surroundings))) {}

Frontend::~Frontend() = default;

void Frontend::Sweep() { parts_->Sweep(); }

}  // namespace foxtail::frontends::rest
