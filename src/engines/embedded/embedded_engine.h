#pragma once

#include <memory>
#include <stop_token>

#include "engines/embedded/engine_process.h"
#include "engines/engine.h"

namespace foxtail::engines::embedded {

// Sends the first call to a new process and returns it as an Engine.
[[nodiscard]] std::shared_ptr<Engine> StartEngine(const std::shared_ptr<EngineProcess>& process,
                                                  const wire::EngineOptions& options,
                                                  const std::stop_token& stop);

}  // namespace foxtail::engines::embedded
