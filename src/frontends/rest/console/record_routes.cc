#include <fmt/format.h>

#include <algorithm>

#include "frontends/rest/console/routes.h"
#include "frontends/rest/views.h"
#include "gateway/history/history.h"
#include "security/redaction.h"

// What is in the database, and so the same on every gateway.
namespace foxtail::frontends::rest::console {
namespace {

namespace history = gateway::history;

Json ListBatches(Api& api, Request& request) {
  const Window window(request);
  const batches::Filter filter{
      .owner = request.caller().is_administrator ? "" : request.caller().login,
      .type = QueryChoice(request, "type", batches::kTypes),
      .state = QueryChoice(request, "state", batches::kStates),
      .user = request.Query("user"),
      .name = request.Query("name")};
  Json items = Json::array();
  for (const auto& batch : api.batches.queue().List(filter, {window.from(), window.size(), true})) {
    items.push_back(BatchData(batch));
  }
  return PageOf(std::move(items), api.batches.queue().Count(filter));
}

Json CostOf(const history::Cost& cost) {
  return {{"millis", cost.millis},
          {"peakMemoryBytes", cost.usage.peak_memory_bytes},
          {"bytesRead", cost.usage.bytes_read}};
}

Json ViewOf(const history::Record& record) {
  return {{"fingerprint", record.fingerprint},
          {"user", record.user},
          {"engineType", record.engine_type},
          {"statement", security::Redacted(record.statement)},
          {"runs", record.runs},
          {"failures", record.failures},
          {"movedRuns", record.moved_runs},
          {"totalMillis", record.total_millis},
          {"lastRun", record.last_run},
          {"lastOutcome", record.last_outcome},
          {"last", CostOf(record.last)},
          {"highest", CostOf(record.highest)},
          {"whyHeavy", OrNull(record.why_heavy)}};
}

history::Filter::Order OrderOf(const Request& request) {
  // By history::Filter::Order.
  constexpr std::string_view kNames[] = {"lastRun", "runs", "time", "memory", "bytesRead"};
  const std::string name = QueryChoice(request, "order", kNames);
  return static_cast<history::Filter::Order>(
      name.empty() ? 0 : std::ranges::find(kNames, name) - kNames);
}

Json ListHistory(Api& api, Request& request) {
  const Window window(request);
  history::Filter filter{.user = request.Query("user"),
                         .text = request.Query("text"),
                         .only_heavy = request.QueryFlag("heavy"),
                         .order = OrderOf(request),
                         .from = window.from(),
                         .size = window.size()};
  if (filter.user.empty() && !request.caller().is_administrator) {
    filter.user = request.caller().login;
  }
  Json items = Json::array();
  if (api.gateway.history() == nullptr || !Oversees(request, filter.user)) return PageOf(items, 0);
  const history::History::Listing listing = api.gateway.history()->List(filter);
  for (const history::Record& record : listing.records) items.push_back(ViewOf(record));
  return PageOf(std::move(items), listing.total);
}

Json Forget(Api& api, Request& request) {
  request.event().kind = "admin";
  request.RequireAdministrator();
  const std::string& fingerprint = request.subject();
  CheckText("fingerprint", fingerprint);
  if (api.gateway.history() != nullptr && api.gateway.history()->Forget(fingerprint))
    return nullptr;
  throw Error(ErrorKind::kInvalidHandle,
              fmt::format("The history has no fingerprint '{}'", Printable(fingerprint)));
}

constexpr Route kRoutes[] = {
    {"GET console/batches", ListBatches},
    {"GET console/history", ListHistory},
    {"DELETE console/history/*", Forget},
};

}  // namespace

std::span<const Route> RecordRoutes() { return kRoutes; }

}  // namespace foxtail::frontends::rest::console
