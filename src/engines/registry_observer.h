#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace foxtail::engines {

enum class LaunchOutcome : std::uint8_t {
  kStarted,
  kBorrowed,  // Another gateway had the engine.
  kFailed,
  kTimedOut,
  kAbandoned,  // Its client left, or the gateway is stopping.
};

// Hears of what becomes of engines. Calls come under the registry's lock, so they must be quick,
// must not throw, and must not call the registry.
class RegistryObserver {
 public:
  virtual ~RegistryObserver() = default;

  // `time` includes the wait behind other launches.
  virtual void LaunchEnded(std::string_view type, LaunchOutcome outcome,
                           std::chrono::nanoseconds time) = 0;
  // One of this gateway's own has ended without being told to.
  virtual void EngineDied(std::string_view type) = 0;
};

}  // namespace foxtail::engines
