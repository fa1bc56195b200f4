#include "gateway/seat.h"

namespace foxtail::gateway {

Seat Seat::Take(engines::EngineRegistry& registry, const engines::SessionSpec& spec,
                const std::vector<std::string>& groups, engines::Call& call) {
  for (bool first_try = true;; first_try = false) {
    Seat seat{.lease = registry.Acquire(spec.user, *spec.settings, spec.defaults, groups)};
    seat.engine = seat.lease->Await(call.stop_token());
    try {
      seat.session = seat.engine->OpenSession(spec, call);
      return seat;
    } catch (const Error& error) {
      // The engine may have died just before it was chosen.
      if (!first_try || error.kind() != ErrorKind::kUnavailable) throw;
    }
  }
}

Venue Seat::venue() const {
  return {.engine_id = lease->engine_id(),
          .engine_name = lease->engine_name(),
          .engine_url = engine->info().url};
}

}  // namespace foxtail::gateway
