#include "cli/store_process.h"

#include <fcntl.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/http/settings.h"
#include "base/log.h"
#include "base/tls/context.h"
#include "base/tls/settings.h"
#include "cli/announce.h"
#include "cli/store_command.h"
#include "tables/settings.h"
#include "tables/store.h"

namespace foxtail::cli {
namespace {

// A store that ends this many times running, each within the pause, is then tried after each pause.
constexpr int kMaxEarlyEndings = 3;
constexpr Duration kPause{5000};

Command StoreCommand(const Home& home, const Settings& settings) {
  Command command{.program = ProgramFolder() / "foxtail",
                  .arguments = {"store", "--of-gateway", "--home", home.root()},
                  .output_file = home.logs() / "store.log"};
  for (const auto& [key, value] : settings) {
    if (StartsWithIgnoreCase(key, "foxtail.store.") ||
        EqualsIgnoreCase(key, http::kAllowedHosts.key()) ||
        EqualsIgnoreCase(key, http::kAllowedOrigins.key())) {
      command.arguments.push_back(fmt::format("--conf={}={}", key, value));
    } else if (tls::IsTlsKey(key)) {
      command.environment.push_back(fmt::format("{}={}", key, value));
    }
  }
  for (const char* name :
       {"LD_LIBRARY_PATH", "ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
    if (const char* value = std::getenv(name)) {
      command.environment.push_back(fmt::format("{}={}", name, value));
    }
  }
  return command;
}

// Engines check the certificate against the name that they are given.
Endpoint AddressForEngines(const Endpoint& bound, const Settings& settings,
                           const tls::Identity* identity) {
  const std::string given = tables::kAdvertisedHost.Get(settings);
  Endpoint usual = Advertised(bound, given);
  if (identity == nullptr || identity->Names(usual.host)) return usual;
  if (given.empty()) {
    const std::string as_written = tables::kBindHost.Get(settings);
    if (identity->Names(as_written)) return {as_written, bound.port};
    if (bound.host == "127.0.0.1" && identity->Names("localhost")) return {"localhost", bound.port};
  }
  throw Error(ErrorKind::kInvalidInput,
              fmt::format("The TLS certificate does not name {}, where engines reach the table "
                          "store. Set {} or {} to a name that it has, or {}=false",
                          usual.host, tables::kBindHost.key(), tables::kAdvertisedHost.key(),
                          tables::kEnabled.key()));
}

}  // namespace

StoreProcess::StoreProcess(const Home& home, const Settings& settings, const Clock& clock)
    : clock_(clock),
      guard_(tables::GuardOf(settings)),
      identity_(tls::Identity::From(settings)),
      tokens_(home.store()),
      listener_(ListenForStore(settings)),
      bound_(LocalEndpoint(listener_.get())),
      advertised_(AddressForEngines(bound_, settings, identity_.get())),
      command_(StoreCommand(home, settings)) {
  Start();
  watcher_.emplace(Duration(200), [this] { Watch(); });
}

StoreProcess::~StoreProcess() {
  watcher_.reset();
  lifeline_ = {};
  if (child_) child_->AwaitExit(kPause);
}

void StoreProcess::Start() {
  auto [ours, theirs] = SocketPair();
  command_.descriptor_0 = theirs.get();
  command_.descriptor_3 = listener_.get();
  since_ = clock_.Now();
  child_.emplace(command_);
  lifeline_ = std::move(ours);
}

void StoreProcess::Watch() {
  const bool paused = clock_.Exceeded(since_, kPause);
  if (child_) {
    const std::optional<std::string> ending = child_->AwaitExit({});
    if (!ending) return;
    child_.reset();
    LogWarning("The table store {}. Its log is {}", *ending, command_.output_file.string());
    early_endings_ = paused ? 0 : early_endings_ + 1;
    if (early_endings_ > kMaxEarlyEndings) return Apologise(*ending);
  } else if (!paused) {
    return;
  }
  apology_.reset();
  try {
    Start();
  } catch (const Error& error) {
    LogWarning("The table store cannot start: {}", error.what());
    Apologise("cannot start");
  }
}

void StoreProcess::Apologise(const std::string& cause) {
  constexpr std::size_t kMaxConnections = 256;
  const nlohmann::json error = {
      {"error", "unavailable"},
      {"message", fmt::format("The table store {}. The gateway's logs/store.log says why", cause)}};
  since_ = clock_.Now();
  apology_.emplace(
      FileDescriptor(fcntl(listener_.get(), F_DUPFD_CLOEXEC, 0)), guard_, clock_, kMaxConnections,
      kPause,
      [body = error.dump()](http::Exchange& exchange) {
        exchange.Send(503, "application/json", body);
      },
      identity_);
}

}  // namespace foxtail::cli
