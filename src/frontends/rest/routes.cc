#include "frontends/rest/routes.h"

namespace foxtail::frontends::rest {

bool Api::IsAdministrator(const std::string& login) const {
  // A directory's user may happen to have the name of the gateway's account.
  return std::ranges::count(administrators, login) > 0 ||
         (!authenticator.required() && login == system_user);
}

void Relay(Request& request, const Peers::Answer& answer) {
  if (answer.status == 0) throw Error(ErrorKind::kUnavailable, answer.body);
  if (answer.status != 200) request.event().outcome = "failed";
  request.exchange().Send(answer.status, "application/json", answer.body,
                          {{"Cache-Control", "no-store"}});
}

bool ForwardToHolder(Api& api, Request& request, const Uuid& handle) {
  const auto peer = request.caller().through_peer ? std::nullopt : api.peers.HolderOf(handle);
  if (!peer) return false;
  Relay(request, api.peers.Ask(*peer, request));
  return true;
}

Json WithPeersLists(Api& api, Request& request, Json own) {
  for (const Peers::Answer& answer : api.peers.AskAll(request)) {
    if (answer.status != 200) continue;
    for (Json& item : Json::parse(answer.body)) own.push_back(std::move(item));
  }
  return own;
}

gateway::Caller OwnerCheck(const Request& request, bool as_administrator) {
  if (as_administrator) request.RequireAdministrator();
  return [&request, as_administrator](const std::string& login) {
    return as_administrator || login == request.caller().login;
  };
}

std::optional<batches::Batch> BatchBehind(Api& api, const Request& request, const Uuid& handle) {
  const Uuid self = Uuid::Parse(api.membership.self().id).value();
  if (handle.bytes().starts_with(metadata::HandlePrefix(self))) return std::nullopt;
  auto batch = api.batches.queue().Find(handle.ToString());
  const Caller& caller = request.caller();
  return batch && (caller.is_administrator || batch->BelongsTo(caller.login)) ? batch
                                                                              : std::nullopt;
}

Sessions SessionsFor(Api& api, const Request& request, bool of_all_users) {
  constexpr std::int64_t kMaxBatches = 100'000;
  const gateway::Caller owns = OwnerCheck(request, of_all_users);
  Sessions sessions{api.gateway.directory().View()};
  std::erase_if(sessions.interactive, [&](const gateway::SessionView& view) {
    return !owns(view.session->identity().login);
  });
  if (!request.caller().through_peer) {
    sessions.batches = api.batches.queue().List(
        {.owner = of_all_users ? "" : request.caller().login, .only_held = true},
        {.size = kMaxBatches});
  }
  return sessions;
}

}  // namespace foxtail::frontends::rest
