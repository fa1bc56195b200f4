#include <arrow/type.h>
#include <fmt/format.h>

#include <algorithm>

#include "frontends/rest/console/routes.h"
#include "frontends/rest/console/views.h"

// The store knows no administrators. For one of them the gateway lists the tables as the store's
// overseer, and then acts as a table's owner, but never to read its rows.
namespace foxtail::frontends::rest::console {
namespace {

// Returns the body of a success, or throws the store's refusal.
std::string Ask(Api& api, const engines::StoreAccess& store, const std::string& method,
                const std::string& target) {
  StoreAnswer answer = AskStore(api, store, method, target);
  if (answer.status == 200) return std::move(answer.body);
  const Json error = Json::parse(answer.body, nullptr, false);
  // A 401 would tell the console that its user is signed out.
  throw Refusal(answer.status == 401 ? 503 : answer.status,
                error.is_object() ? error.value("message", "") : Printable(answer.body));
}

// Of this gateway's store, if it has one.
Json VisibleTables(Api& api, const Request& request) {
  engines::StoreAccess store = api.store_access(request.caller().login);
  if (store.address.empty()) return Json::array();
  if (request.caller().is_administrator) store.token = api.store_overseer_token;
  Json tables = Json::parse(Ask(api, store, "GET", "/v1/tables")).at("tables");
  for (Json& table : tables) {
    table.erase("snapshot");
    table["gateway"] = api.instance();
    table["gatewayId"] = api.membership.self().id;
    table["manageable"] = Oversees(request, table.at("owner"));
  }
  return tables;
}

const std::string& TextOf(const Json& table, const char* member) {
  return table.at(member).get_ref<const std::string&>();
}

Json List(Api& api, Request& request) {
  const Window window(request);
  const Search search(request);
  std::vector<Json> tables;
  for (Json& table : VisibleTables(api, request)) {
    if (search.In({TextOf(table, "name"), TextOf(table, "owner")})) {
      tables.push_back(std::move(table));
    }
  }
  const Window::Order by_name = [](const Json& a, const Json& b) {
    return LessIgnoreCase()(TextOf(a, "name"), TextOf(b, "name"));
  };
  std::ranges::stable_sort(tables, by_name);
  const Window::Order order = SortAsAsked<Json>(
      request, tables,
      {{"rows", "rows", [](const Json& table) { return table.at("rows").get<std::int64_t>(); }},
       {"bytes", "bytes", [](const Json& table) { return table.at("bytes").get<std::int64_t>(); }}},
      by_name);
  return window.Merge(
      api, request, tables.size(), [&](std::size_t at) { return tables[at]; }, order);
}

// Null if another gateway has answered.
Json Find(Api& api, Request& request) {
  const Uuid gateway = request.Id("gateway");
  if (ForwardToHolder(api, request, gateway)) return nullptr;
  if (gateway.ToString() != api.membership.self().id) {
    throw Error(ErrorKind::kInvalidHandle, "No running gateway has the id " + gateway.ToString());
  }
  for (Json& table : VisibleTables(api, request)) {
    if (EqualsIgnoreCase(TextOf(table, "name"), request.subject(1))) return std::move(table);
  }
  throw Error(ErrorKind::kInvalidHandle,
              fmt::format("The store has no table {} that {} may read",
                          Printable(request.subject(1)), Printable(request.caller().login)));
}

std::string AskAbout(Api& api, const Request& request, const Json& table, const std::string& method,
                     const std::string& part) {
  const Caller& caller = request.caller();
  return Ask(api, api.store_access(caller.is_administrator ? TextOf(table, "owner") : caller.login),
             method, "/v1/tables/" + http::Escape(TextOf(table, "name")) + part);
}

Json Describe(Api& api, Request& request) {
  Json table = Find(api, request);
  if (table.is_null()) return nullptr;
  Json columns = ColumnsOf(*DeserializeSchema(AskAbout(api, request, table, "GET", "/schema")));
  table["columns"] = std::move(columns);
  return table;
}

Json Drop(Api& api, Request& request) {
  request.event().kind = request.caller().is_administrator ? "admin" : "statement";
  const Json table = Find(api, request);
  if (table.is_null()) return nullptr;
  request.event().user = TextOf(table, "owner");
  std::ignore = AskAbout(api, request, table, "DELETE", "");
  return nullptr;
}

constexpr Route kRoutes[] = {
    {"GET console/tables", List},
    {"GET console/gateways/*/tables/*", Describe},
    {"DELETE console/gateways/*/tables/*", Drop},
};

}  // namespace

std::span<const Route> TableRoutes() { return kRoutes; }

}  // namespace foxtail::frontends::rest::console
