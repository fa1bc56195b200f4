#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engines/registry.h"
#include "gateway/operation_report.h"

namespace foxtail::gateway {

// A session in an engine, with its claim on that engine. It must not outlive the registry.
struct Seat {
  std::shared_ptr<const engines::EngineRegistry::Lease> lease;
  std::shared_ptr<engines::Engine> engine;
  std::shared_ptr<engines::EngineSession> session;

  // Finds or starts the engine that the settings in `spec` call for. `groups` are the user's.
  [[nodiscard]] static Seat Take(engines::EngineRegistry& registry,
                                 const engines::SessionSpec& spec,
                                 const std::vector<std::string>& groups, engines::Call& call);

  [[nodiscard]] Venue venue() const;
};

}  // namespace foxtail::gateway
