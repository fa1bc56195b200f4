#include "gateway/big_queries/turns.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "gateway/big_queries/settings.h"

namespace foxtail::gateway::big_queries {

Turns::Turns(const Settings& settings)
    : limit_(kMaxMoved.Get(settings)), limit_per_user_(kMaxMovedPerUser.Get(settings)) {}

std::shared_ptr<void> Turns::Take(const std::string& user, engines::Call& call) {
  std::unique_lock lock(mutex_);
  const auto place = waiting_.insert(waiting_.end(), user);
  const auto has_room = [this](const std::string& of) {
    return running_.count(of) < limit_per_user_;
  };
  const auto is_next = [&] {
    return running_.size() < limit_ && std::ranges::find_if(waiting_, has_room) == place;
  };
  if (!is_next()) {
    call.Log(fmt::format("Waiting for another moved statement to end ({})",
                         has_room(user) ? kMaxMoved.key() : kMaxMovedPerUser.key()));
  }
  const bool came = changed_.wait(lock, call.stop_token(), is_next);
  waiting_.erase(place);
  changed_.notify_all();
  if (!came) throw Error(ErrorKind::kCancelled, "Stopped waiting for an engine of its own");
  running_.insert(user);
  return {this, [user](Turns* self) { self->Return(user); }};
}

void Turns::Return(const std::string& user) {
  const std::scoped_lock lock(mutex_);
  running_.erase(running_.find(user));
  changed_.notify_all();
}

}  // namespace foxtail::gateway::big_queries
