#include "engines/embedded/launcher.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/machine.h"
#include "base/tls/context.h"
#include "engines/embedded/embedded_engine.h"
#include "engines/embedded/lending.h"
#include "engines/embedded/settings.h"
#include "engines/engine_log.h"
#include "engines/settings.h"

namespace foxtail::engines::embedded {
namespace {

namespace fs = std::filesystem;

// Users' SQL runs in the engine, so it gets none of the gateway's credentials.
std::vector<std::string> EngineEnvironment(const metadata::CatalogAccess& catalog) {
  std::vector<std::string> environment = {"TZ=UTC"};
  if (!catalog.password.empty()) environment.push_back("PGPASSWORD=" + catalog.password);
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "ASAN_OPTIONS", "LSAN_OPTIONS",
                           "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
    if (const char* value = std::getenv(name))
      environment.push_back(fmt::format("{}={}", name, value));
  }
  return environment;
}

class EmbeddedLauncher final : public Launcher {
 public:
  EmbeddedLauncher(Folders folders, std::function<WarehouseLocation()> warehouse,
                   const Settings& settings)
      : folders_(std::move(folders)),
        warehouse_(std::move(warehouse)),
        host_(kRegistrationHost.Get(settings)),
        encrypted_(tls::Enabled(settings)) {}

  std::shared_ptr<Engine> Borrow(const std::string& contact, const std::stop_token& stop) override {
    return BorrowEngine(contact, encrypted_, stop);
  }

  std::shared_ptr<Engine> Launch(const LaunchRequest& request,
                                 const std::stop_token& stop) override {
    const fs::path scratch = folders_.scratch / request.id;
    const WarehouseLocation warehouse = warehouse_();
    const auto process = Spawn(request, scratch, warehouse);
    try {
      const wire::EngineOptions options = OptionsFor(request.settings, scratch, warehouse);
      wire::EngineInfo started;
      process->Invoke(stop, [&](auto& engine) { engine.Start(started, options); });
      return MakeEngine(process, started.version, fmt::format("process {}", process->pid()), 1,
                        [this, process, version = started.version] {
                          return SharedLender().Offer(process, version);
                        });
    } catch (const Error& error) {
      process->Stop();
      if (error.kind() == ErrorKind::kUnavailable) throw;  // It holds the log already.
      if (error.kind() == ErrorKind::kCancelled) throw Error(error.kind(), process->LogTail());
      throw Error(error.kind(), fmt::format("{}\n{}", error.what(), process->LogTail()));
    }
  }

 private:
  Lender& SharedLender() {
    const std::scoped_lock lock(mutex_);
    return lender_ ? *lender_ : lender_.emplace(host_, encrypted_);
  }

  [[nodiscard]] std::shared_ptr<EngineProcess> Spawn(const LaunchRequest& request,
                                                     const fs::path& scratch,
                                                     const WarehouseLocation& warehouse) const {
    const fs::path log = NewEngineLog(folders_.logs, request.id);
    CreatePrivateFolder(scratch);
    try {
      return std::make_shared<EngineProcess>(
          Command{.program = ProgramFolder() / kProgram.Get(request.settings),
                  .arguments = {request.key.ToString(), request.id},
                  .environment = EngineEnvironment(warehouse.catalog),
                  .output_file = log},
          scratch);
    } catch (const Error&) {
      rmdir(scratch.c_str());
      throw;
    }
  }

  [[nodiscard]] wire::EngineOptions OptionsFor(const Settings& settings, const fs::path& scratch,
                                               const WarehouseLocation& warehouse) const {
    wire::EngineOptions options;
    options.data_folder = folders_.data;
    options.warehouse_folder = warehouse.folder;
    options.catalog = warehouse.catalog.connection;
    options.spark_folder = folders_.spark;
    options.scratch_folder = scratch;
    const std::int64_t memory_limit = kMemoryLimit.Get(settings);
    options.memory_limit_bytes = memory_limit > 0 ? memory_limit : MachineMemoryBytes() / 4;
    options.spill_limit_bytes = kSpillLimit.Get(settings);
    options.threads = static_cast<std::int32_t>(kThreads.Get(settings));
    options.retention_millis = kRetention.Get(settings).count();
    return options;
  }

  const Folders folders_;
  const std::function<WarehouseLocation()> warehouse_;
  const std::string host_;
  const bool encrypted_;
  std::mutex mutex_;
  std::optional<Lender> lender_;  // Only a gateway that shares its engines listens.
};

}  // namespace

std::shared_ptr<Launcher> MakeLauncher(Folders folders,
                                       std::function<WarehouseLocation()> warehouse,
                                       const Settings& settings) {
  return std::make_shared<EmbeddedLauncher>(std::move(folders), std::move(warehouse), settings);
}

}  // namespace foxtail::engines::embedded
