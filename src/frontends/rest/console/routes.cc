#include "frontends/rest/console/routes.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace foxtail::frontends::rest::console {

std::vector<gateway::SessionView> VisibleSessions(Api& api, const Request& request) {
  std::vector<gateway::SessionView> views = api.gateway.directory().View();
  std::erase_if(views, [&](const gateway::SessionView& view) {
    return !Oversees(request, view.session->identity().login);
  });
  return views;
}

std::vector<engines::EngineSummary> VisibleEngines(Api& api, const Request& request) {
  std::vector<engines::EngineSummary> engines = api.gateway.engines().List();
  if (request.caller().is_administrator) return engines;
  std::erase_if(engines, [&](const engines::EngineSummary& engine) {
    return !WouldServe(api, engine.key, request.caller().login);
  });
  return engines;
}

std::int64_t CountRunning(const std::vector<gateway::OperationPtr>& operations) {
  return std::ranges::count_if(operations, [](const gateway::OperationPtr& operation) {
    return operation->Report().outcome == gateway::Outcome::kRunning;
  });
}

std::string QueryChoice(const Request& request, std::string_view name,
                        std::span<const std::string_view> choices) {
  const std::string given = request.Query(name);
  return given.empty() ? given : Choose(name, given, choices);
}

bool Search::In(std::initializer_list<std::string_view> texts) const {
  return wanted_.empty() || std::ranges::any_of(texts, [&](std::string_view text) {
           return ToLower(text).find(wanted_) != std::string::npos;
         });
}

Window::Window(const Request& request)
    : from_(request.QueryNumber("from", 0, 0)), size_(request.QueryNumber("size", 100, 0)) {
  if (size_ > kMaxSize) BadField("size", fmt::format("a page has at most {} items", kMaxSize));
  if (from_ > kMaxEnd - size_) {
    BadField("from", fmt::format("only the first {} items can be listed; filter them", kMaxEnd));
  }
}

Json Window::Merge(Api& api, Request& request, std::size_t count,
                   const std::function<Json(std::size_t)>& item, const Order& order) const {
  auto total = static_cast<std::int64_t>(count);
  Json items = Json::array();
  while (std::ssize(items) < std::min(total, from_ + size_)) items.push_back(item(items.size()));
  if (request.caller().through_peer) return PageOf(std::move(items), total);

  Gathered others = Gather(api, request);
  for (Json& answer : others.answers) {
    total += answer.at("total").get<std::int64_t>();
    for (Json& theirs : answer.at("items")) items.push_back(std::move(theirs));
  }
  Json page = Cut(std::move(items), order, std::move(others.unreachable));
  page["total"] = total;
  return page;
}

Json Window::Cut(Json all, const Order& order, Json unreachable) const {
  auto& items = all.get_ref<Json::array_t&>();
  const std::int64_t total = std::ssize(items);
  std::ranges::stable_sort(items, order);
  items.erase(items.begin() + std::min(total, from_ + size_), items.end());
  items.erase(items.begin(), items.begin() + std::min(total, from_));
  return PageOf(std::move(all), total, std::move(unreachable));
}

Window::Order HighestFirst(std::string member) {
  return [member = std::move(member)](const Json& a, const Json& b) {
    return a.at(member) > b.at(member);
  };
}

Json PageOf(Json items, std::int64_t total, Json unreachable) {
  return {{"items", std::move(items)}, {"total", total}, {"unreachable", std::move(unreachable)}};
}

Gathered Gather(Api& api, Request& request) {
  Gathered gathered;
  for (const Peers::Answer& answer : api.peers.AskAll(request)) {
    if (answer.status == 200) {
      gathered.answers.push_back(Json::parse(answer.body));
    } else {
      gathered.unreachable.push_back(answer.instance);
    }
  }
  return gathered;
}

}  // namespace foxtail::frontends::rest::console
