#pragma once

#include <atomic>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <stop_token>
#include <string_view>

#include "base/tls/context.h"
#include "frontends/rest/frontend.h"
#include "frontends/rest/peers.h"
#include "frontends/rest/request.h"

namespace foxtail::frontends::rest {

struct Api : Surroundings {
  const std::shared_ptr<const tls::Trust> trust = tls::Trust::From(configuration.gateway());
  Peers peers{membership, trust};
  std::stop_source stopping;
  std::atomic<std::int64_t> arriving_bytes{0};  // Of uploads.
  std::mutex refreshing;

  [[nodiscard]] const Settings& settings() const { return configuration.gateway(); }
  [[nodiscard]] const std::string& instance() const { return membership.self().instance; }
};

struct Route {
  // Such as "GET sessions/*/info/*", below /api/v1/. The first that matches is taken.
  std::string_view pattern;
  // Returns the answer; or null for an empty one, or if it has sent one itself.
  Json (*serve)(Api&, Request&);
};

[[nodiscard]] std::span<const Route> SessionRoutes();
[[nodiscard]] std::span<const Route> OperationRoutes();
[[nodiscard]] std::span<const Route> BatchRoutes();
[[nodiscard]] std::span<const Route> AdminRoutes();

// The text of openapi.yaml.
[[nodiscard]] const char* OpenApi();

// ---- What several kinds of route share

// If another gateway has the session or the operation, sends that one's answer and returns true.
[[nodiscard]] bool ForwardToHolder(Api& api, Request& request, const Uuid& handle);

// `own`, a list, with the lists of the peers that answer.
[[nodiscard]] Json WithPeersLists(Api& api, Request& request, Json own);

// For the directory: the caller alone, or with `as_administrator` anyone.
[[nodiscard]] gateway::Caller OwnerCheck(const Request& request, bool as_administrator = false);

// The caller's batch, or anyone's for an administrator. A batch is also a session with one
// operation, and all three have its id; if `handle` is this gateway's own, it is none.
[[nodiscard]] std::optional<batches::Batch> BatchBehind(Api& api, const Request& request,
                                                        const Uuid& handle);

// With the same ends as DELETE batches/ID and GET batches/ID/localLog.
Json CancelBatch(Api& api, const batches::Batch& batch);
[[nodiscard]] Json BatchLog(Api& api, Request& request, const batches::Batch& batch,
                            std::int64_t from, std::int64_t count);

Json SubmitBatch(Api& api, Request& request);

// Those on this gateway that are the caller's, or with `of_all_users` anyone's; and the batches
// that any gateway holds, unless a peer asks.
struct Sessions {
  std::vector<gateway::SessionView> interactive;
  std::vector<batches::Batch> batches;
};
[[nodiscard]] Sessions SessionsFor(Api& api, const Request& request, bool of_all_users);

}  // namespace foxtail::frontends::rest
