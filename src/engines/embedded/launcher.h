#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "engines/embedded/warehouse_location.h"
#include "engines/engine.h"

namespace foxtail::engines::embedded {

// All are canonical and exist, except that `data` is empty if there is none, and that `spark` may
// appear later.
struct Folders {
  std::filesystem::path data;
  std::filesystem::path spark;    // HOME/spark, whose tables the engines read.
  std::filesystem::path scratch;  // Each engine gets a folder here while it runs.
  std::filesystem::path logs;     // Each engine gets a file here; the newest 1,000 are kept.
};

// Starts DuckDB engines as children of this process. They exit when it does, however it ends.
// `warehouse` is asked at each launch. `settings` are the gateway's.
[[nodiscard]] std::shared_ptr<Launcher> MakeLauncher(Folders folders,
                                                     std::function<WarehouseLocation()> warehouse,
                                                     const Settings& settings);

}  // namespace foxtail::engines::embedded
