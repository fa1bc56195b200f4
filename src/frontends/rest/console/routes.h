#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/rest/routes.h"

// The routes below /api/v1/console. Those that only look never count as use of what they show.
namespace foxtail::frontends::rest::console {

// The routes of this path are called for anyone, with a caller who has no login.
inline constexpr std::string_view kLoginPath = "/api/v1/console/login";

[[nodiscard]] std::span<const Route> LoginRoutes();
[[nodiscard]] std::span<const Route> ClusterRoutes();
[[nodiscard]] std::span<const Route> EngineRoutes();
[[nodiscard]] std::span<const Route> SessionRoutes();
[[nodiscard]] std::span<const Route> OperationRoutes();
[[nodiscard]] std::span<const Route> RecordRoutes();
[[nodiscard]] std::span<const Route> TableRoutes();
[[nodiscard]] std::span<const Route> CatalogRoutes();

// ---- What several kinds of route share

// Whether the caller may see and end what is `login`'s.
[[nodiscard]] inline bool Oversees(const Request& request, const std::string& login) {
  return request.caller().is_administrator || request.caller().login == login;
}

// The open sessions on this gateway that the caller oversees.
[[nodiscard]] std::vector<gateway::SessionView> VisibleSessions(Api& api, const Request& request);

// Of those that this gateway runs or borrows: the caller's own, and the shared ones that would
// serve the caller; or for an administrator all.
[[nodiscard]] std::vector<engines::EngineSummary> VisibleEngines(Api& api, const Request& request);

// Those whose engine still has work to do.
[[nodiscard]] std::int64_t CountRunning(const std::vector<gateway::OperationPtr>& operations);

// Empty if the query does not have it. Throws as Choose().
[[nodiscard]] std::string QueryChoice(const Request& request, std::string_view name,
                                      std::span<const std::string_view> choices);

// The query's `text`, to be found anywhere and in any case.
class Search {
 public:
  explicit Search(const Request& request) : wanted_(ToLower(request.Query("text"))) {}

  [[nodiscard]] bool In(std::initializer_list<std::string_view> texts) const;

 private:
  const std::string wanted_;
};

// The part of a list that the query asks for, by `from` and `size`.
class Window {
 public:
  static constexpr std::int64_t kMaxSize = 1000;
  static constexpr std::int64_t kMaxEnd = 10'000;

  using Order = std::function<bool(const Json&, const Json&)>;

  explicit Window(const Request& request);

  [[nodiscard]] std::int64_t from() const { return from_; }
  [[nodiscard]] std::int64_t size() const { return size_; }

  // The page among the items of all gateways. This one has `count`, which are in `order` and which
  // `item` gives by their index. A peer that asks gets all up to the page's end.
  [[nodiscard]] Json Merge(Api& api, Request& request, std::size_t count,
                           const std::function<Json(std::size_t)>& item, const Order& order) const;
  // The page among `all`, a list.
  [[nodiscard]] Json Cut(Json all, const Order& order, Json unreachable) const;

 private:
  const std::int64_t from_;
  const std::int64_t size_;
};

// By a member that is a number.
[[nodiscard]] Window::Order HighestFirst(std::string member);

// A way to sort a list of T that a query may ask for: by a number, highest first.
template <typename T>
struct Ranking {
  std::string_view name;
  const char* member;  // That has the number in an item's JSON.
  std::int64_t (*number)(const T&);
};

// Sorts `items` as the query's `order` asks and returns that order, or else `usual`, which they
// are in.
template <typename T>
[[nodiscard]] Window::Order SortAsAsked(const Request& request, std::vector<T>& items,
                                        const std::vector<Ranking<T>>& rankings,
                                        Window::Order usual) {
  std::vector<std::string_view> names(rankings.size());
  std::ranges::transform(rankings, names.begin(), &Ranking<T>::name);
  const auto asked =
      std::ranges::find(rankings, QueryChoice(request, "order", names), &Ranking<T>::name);
  if (asked == rankings.end()) return usual;
  std::ranges::stable_sort(items, std::greater(), asked->number);
  return HighestFirst(asked->member);
}

[[nodiscard]] Json PageOf(Json items, std::int64_t total, Json unreachable = Json::array());

// What the other gateways answer to the same request.
struct Gathered {
  std::vector<Json> answers;
  Json unreachable = Json::array();  // The instances of those that gave none.
};
[[nodiscard]] Gathered Gather(Api& api, Request& request);

}  // namespace foxtail::frontends::rest::console
