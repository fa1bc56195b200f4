#include "tables/store.h"

#include "base/machine.h"
#include "base/periodic.h"
#include "base/tls/context.h"
#include "tables/api.h"
#include "tables/settings.h"

namespace foxtail::tables {
namespace {

constexpr std::size_t kMaxConnections = 4096;
// A task may stop reading for long, while it sorts or spills.
constexpr Duration kPatience = std::chrono::hours(1);

std::int64_t QuotaBytes(const Settings& settings) {
  const std::int64_t quota = kQuota.Get(settings);
  return quota > 0 ? quota : MachineMemoryBytes() / 4;
}

}  // namespace

http::Guard GuardOf(const Settings& settings) {
  return {settings, {kBindHost.Get(settings), kAdvertisedHost.Get(settings)}};
}

struct Store::Parts {
  Parts(FileDescriptor listener, const std::filesystem::path& folder, Tokens given,
        const Settings& settings, const Clock& clock)
      : tokens(std::move(given)),
        catalog({folder, QuotaBytes(settings), kSnapshotTimeout.Get(settings)}, clock),
        writes(catalog, clock, kWriteTimeout.Get(settings)),
        server(
            std::move(listener), GuardOf(settings), clock, kMaxConnections, kPatience,
            [this](http::Exchange& exchange) { Api{tokens, catalog, writes}.Serve(exchange); },
            tls::Identity::From(settings)),
        sweeper(Duration(250), [this] {
          server.Sweep();
          writes.Sweep();
          catalog.Sweep();
        }) {}

  Tokens tokens;
  Catalog catalog;
  Writes writes;
  http::Server server;
  Periodic sweeper;
};

Store::Store(FileDescriptor listener, const std::filesystem::path& folder, Tokens tokens,
             const Settings& settings, const Clock& clock)
    : parts_(std::make_unique<Parts>(std::move(listener), folder, std::move(tokens), settings,
                                     clock)) {}

Store::~Store() = default;

}  // namespace foxtail::tables
