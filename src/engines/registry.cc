#include "engines/registry.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <ranges>
#include <tuple>
#include <utility>

#include "base/log.h"
#include "base/uuid.h"
#include "engines/settings.h"

namespace foxtail::engines {

// The mutable parts are guarded by the registry's mutex.
struct EngineRegistry::Slot {
  EngineKey key;
  LaunchRequest request;
  TimePoint requested_at;
  Duration launch_timeout{};
  Duration idle_timeout{};

  bool launch_started = false;
  bool retired = false;
  std::stop_source stop_launch;
  // The launch is over once one of these is set.
  std::shared_ptr<Engine> engine;
  std::optional<Error> failure;
  std::condition_variable_any launch_over;

  std::size_t leases = 0;
  TimePoint idle_since;
  std::atomic<std::size_t> busy_calls{0};

  void Fail(ErrorKind kind, const std::string& cause) {
    failure = Error(kind, fmt::format("Engine {} failed to start: {}", request.name, cause));
    launch_over.notify_all();
  }

  [[nodiscard]] std::string TimeoutCause() const {
    return fmt::format("it was not ready within {} ms ({})", launch_timeout.count(),
                       kLaunchTimeout.key());
  }
};

EngineRegistry::Lease::Lease(EngineRegistry& registry, std::shared_ptr<Slot> slot)
    : registry_(registry), slot_(std::move(slot)) {}

EngineRegistry::Lease::~Lease() { registry_.Release(slot_); }

const std::string& EngineRegistry::Lease::engine_id() const { return slot_->request.id; }
std::string EngineRegistry::Lease::engine_name() const { return slot_->request.name; }

std::shared_ptr<Engine> EngineRegistry::Lease::Await(const std::stop_token& stop) const {
  std::unique_lock lock(registry_.mutex_);
  if (!slot_->launch_over.wait(lock, stop, [&] { return slot_->engine || slot_->failure; })) {
    throw Error(ErrorKind::kCancelled, "Stopped waiting for the engine");
  }
  if (slot_->failure) throw Error(*slot_->failure);
  return slot_->engine;
}

std::shared_ptr<void> EngineRegistry::Lease::MarkBusy() const {
  ++slot_->busy_calls;
  return {slot_.get(), [slot = slot_](void*) { --slot->busy_calls; }};
}

EngineRegistry::EngineRegistry(const Clock& clock, const Settings& gateway_settings,
                               Launchers launchers)
    : clock_(clock),
      launchers_(std::move(launchers)),
      max_engines_(kMaxEngines.Get(gateway_settings)),
      max_launches_(kMaxLaunches.Get(gateway_settings)) {}

void EngineRegistry::StopAll() {
  const std::scoped_lock lock(mutex_);
  while (!slots_.empty()) Retire(slots_.front(), "the gateway is stopping");
}

std::unique_ptr<EngineRegistry::Lease> EngineRegistry::Acquire(const std::string& user,
                                                               const Settings& settings) {
  const std::vector<EngineKey> keys = CandidateKeys(user, settings);
  if (!launchers_.contains(keys.front().type)) {
    throw Error(
        ErrorKind::kUnsupported,
        fmt::format("This version of Foxtail has no {} engine. Set {} to {}", keys.front().type,
                    kEngineType.key(), fmt::join(launchers_ | std::views::keys, " or ")));
  }

  const std::scoped_lock lock(mutex_);
  const auto load = [](const Slot& slot) {
    return std::tuple(slot.busy_calls.load(), slot.leases);
  };
  SlotPtr least_busy;
  const EngineKey* unstarted = nullptr;
  for (const EngineKey& key : keys) {
    const SlotPtr slot = FindUsable(key);
    if (!slot && unstarted == nullptr) unstarted = &key;
    if (slot && (!least_busy || load(*slot) < load(*least_busy))) least_busy = slot;
  }
  const bool grow_pool =
      least_busy && least_busy->leases > 0 && unstarted != nullptr && slots_.size() < max_engines_;
  const SlotPtr chosen = least_busy && !grow_pool ? least_busy : AddSlot(*unstarted, settings);
  // A hasty client must not time the launch out for the others.
  if (const Duration timeout = kLaunchTimeout.Get(settings);
      chosen->launch_timeout != Duration::zero() &&
      (timeout == Duration::zero() || timeout > chosen->launch_timeout)) {
    chosen->launch_timeout = timeout;
  }
  ++chosen->leases;
  return std::make_unique<Lease>(*this, chosen);
}

void EngineRegistry::Sweep() {
  const std::scoped_lock lock(mutex_);
  for (const SlotPtr& slot : std::vector(slots_.begin(), slots_.end())) {
    if (!slot->engine) {
      if (!clock_.Exceeded(slot->requested_at, slot->launch_timeout)) continue;
      if (!slot->launch_started) {
        slot->Fail(ErrorKind::kTimedOut, fmt::format("{}, behind other launches ({})",
                                                     slot->TimeoutCause(), kMaxLaunches.key()));
      }
      Retire(slot, "its launch timed out");
    } else if (const auto ending = slot->engine->Ending()) {
      Retire(slot, "it " + *ending);
    } else if (slot->leases == 0 && clock_.Exceeded(slot->idle_since, slot->idle_timeout)) {
      Retire(slot, "it is idle");
    }
  }
}

std::size_t EngineRegistry::engine_count() const {
  const std::scoped_lock lock(mutex_);
  return slots_.size();
}

EngineRegistry::SlotPtr EngineRegistry::FindUsable(const EngineKey& key) {
  const auto found = std::ranges::find_if(slots_, [&](const SlotPtr& slot) {
    return slot->key == key && !(key.exclusive() && slot->leases > 0);
  });
  if (found == slots_.end()) return nullptr;
  if (const auto ending = (*found)->engine ? (*found)->engine->Ending() : std::nullopt) {
    Retire(*found, "it " + *ending);
    return nullptr;
  }
  return *found;
}

EngineRegistry::SlotPtr EngineRegistry::AddSlot(const EngineKey& key, const Settings& settings) {
  MakeRoom();
  auto slot = std::make_shared<Slot>();
  slot->key = key;
  slot->request = {.id = Uuid::Random().ToString(), .name = key.ToString(), .settings = settings};
  slot->requested_at = clock_.Now();
  slot->launch_timeout = kLaunchTimeout.Get(settings);
  slot->idle_timeout = (key.exclusive() ? kConnectionLinger : kEngineIdleTimeout).Get(settings);
  slots_.push_back(slot);
  StartWaitingLaunches();
  return slot;
}

void EngineRegistry::MakeRoom() {
  if (slots_.size() < max_engines_) return;
  const SlotPtr longest_idle = std::ranges::min(
      slots_, {}, [](const SlotPtr& slot) { return std::tuple(slot->leases, slot->idle_since); });
  if (longest_idle->leases > 0) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("The gateway has reached its limit of {} engines ({})", max_engines_,
                            kMaxEngines.key()));
  }
  Retire(longest_idle, "it is idle, and another engine needs its place");
}

void EngineRegistry::StartWaitingLaunches() {
  for (const SlotPtr& slot : slots_) {
    if (slot->launch_started || launching_[slot->key.type] >= max_launches_) continue;
    slot->launch_started = true;
    ++launching_[slot->key.type];
    threads_.Post([this, slot] { Launch(slot); });
  }
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the caller's may be the one in slots_.
void EngineRegistry::Retire(SlotPtr slot, const std::string& why) {
  if (std::exchange(slot->retired, true)) return;
  slots_.remove(slot);
  slot->stop_launch.request_stop();
  threads_.Post([slot, engine = slot->engine, why] {
    if (engine) engine->Stop();
    LogInfo("Engine {} ({}) is gone: {}", slot->request.id, slot->request.name, why);
  });
}

void EngineRegistry::Launch(const SlotPtr& slot) {
  LogInfo("Engine {} ({}) is starting", slot->request.id, slot->request.name);
  std::shared_ptr<Engine> engine;
  std::string cause;
  try {
    engine = launchers_.at(slot->key.type)->Launch(slot->request, slot->stop_launch.get_token());
  } catch (const std::exception& error) {
    cause = error.what();
  }

  std::unique_lock lock(mutex_);
  --launching_[slot->key.type];
  StartWaitingLaunches();
  if (slot->retired) {
    // Whoever still waits has been timed out; the other reasons to retire leave no waiter.
    slot->Fail(ErrorKind::kTimedOut, fmt::format("{}. {}", slot->TimeoutCause(), cause));
    lock.unlock();
    if (engine) engine->Stop();
  } else if (engine) {
    slot->engine = engine;
    slot->idle_since = clock_.Now();
    slot->launch_over.notify_all();
  } else {
    slot->Fail(ErrorKind::kUnavailable, cause);
    Retire(slot, "its launch failed");
    lock.unlock();
    LogWarning("{}", slot->failure->what());
  }
}

void EngineRegistry::Release(const SlotPtr& slot) {
  const std::scoped_lock lock(mutex_);
  if (--slot->leases > 0) return;
  slot->idle_since = clock_.Now();
  const bool lingers = slot->engine && slot->idle_timeout > Duration::zero();
  if (!slot->launch_started || (slot->key.exclusive() && !lingers)) {
    Retire(slot, "its client has left");
  }
}

}  // namespace foxtail::engines
