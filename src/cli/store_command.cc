#include "cli/store_command.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <thread>

#include "base/allocator.h"
#include "base/log.h"
#include "base/tls/context.h"
#include "base/tls/settings.h"
#include "base/utf8.h"
#include "base/version.h"
#include "cli/all_settings.h"
#include "cli/announce.h"
#include "cli/home.h"
#include "cli/stop_signals.h"
#include "cli/system_user.h"
#include "tables/errors.h"
#include "tables/settings.h"
#include "tables/store.h"

namespace foxtail::cli {
namespace {

constexpr int kInheritedListener = 3;

void ExitAtEndOfInput() {
  std::thread([] {
    char ignored = 0;
    while (true) {
      const ssize_t size = read(STDIN_FILENO, &ignored, 1);
      if (size == 0 || (size < 0 && errno != EINTR)) std::_Exit(EXIT_SUCCESS);
    }
  }).detach();
}

void InheritTlsSettings(Configuration& configuration) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view key = text.substr(0, text.find('='));
    if (tls::IsTlsKey(key)) configuration.Set(key, text.substr(key.size() + 1), "the gateway");
  }
}

void Announce(const Endpoint& endpoint, bool encrypted, const tables::Tokens& tokens,
              const StoreOptions& options) {
  const std::string user = SystemUser();
  if (options.attached) {
    return Say(fmt::format("{{\"store\": \"{}\", \"token\": \"{}\"}}\n", endpoint.ToString(),
                           tokens.For(user)));
  }
  Say(fmt::format("Foxtail's table store {} is ready at {}://{}\n", Version(),
                  encrypted ? "https" : "http", endpoint.ToString()));
  Say(options.home.empty()
          ? fmt::format("Without --home, its tables end with it. The token of {} is {}\n", user,
                        tokens.For(user))
          : fmt::format("For a token: foxtail store token USER --home {}\n", options.home));
}

}  // namespace

void RunStore(const StoreOptions& options) {
  const StopSignals signals;
  KeepFreedBatches();
  RaiseOpenFileLimit();
  if (options.attached || options.of_gateway) ExitAtEndOfInput();

  std::optional<Home> home;
  if (!options.home.empty()) home.emplace(options.home);
  const bool owns_home = home && !options.of_gateway;
  const SettingRegistry registry = AllSettings();
  Configuration configuration(registry);
  if (owns_home) home->LoadSettings({}, configuration);
  if (options.of_gateway) InheritTlsSettings(configuration);
  ApplyOverrides(options.settings, configuration);
  if (options.ephemeral_ports) configuration.Set(tables::kBindPort.key(), "0", "--ephemeral-ports");
  for (const std::string& warning : configuration.warnings()) LogWarning("{}", warning);

  const Settings& settings = configuration.gateway();
  FileDescriptor listener =
      options.of_gateway ? FileDescriptor(kInheritedListener) : ListenForStore(settings);
  const Endpoint endpoint = Reachable(LocalEndpoint(listener.get()));
  if (owns_home) home->Claim();

  const std::filesystem::path folder = home ? home->store() : "";
  const tables::Tokens tokens(folder);
  const SteadyClock clock;
  const tables::Store store(std::move(listener), folder, tokens, settings, clock);
  if (owns_home) home->PublishEndpoints({{"store", endpoint}}, tls::Enabled(settings));
  if (!options.of_gateway) Announce(endpoint, tls::Enabled(settings), tokens, options);
  signals.Await();
}

void PrintStoreToken(const StoreOptions& options) {
  if (options.user.empty() || options.user == "*" || FindInvalidUtf8(options.user)) {
    tables::Refuse(tables::Refusal::kInvalid, "'{}' cannot name a user", Printable(options.user));
  }
  const Home home(options.home);
  if (!exists(home.store())) {
    tables::Refuse(tables::Refusal::kNotFound,
                   "No store has run in {}; name its folder with --home", home.root().string());
  }
  Say(tables::Tokens(home.store()).For(options.user) + '\n');
}

FileDescriptor ListenForStore(const Settings& settings) {
  try {
    return ListenTcp({tables::kBindHost.Get(settings),
                      static_cast<std::uint16_t>(tables::kBindPort.Get(settings))});
  } catch (const Error& error) {
    throw Error(error.kind(),
                fmt::format("{}. The table store's address comes from {} and its port from {}",
                            error.what(), tables::kBindHost.key(), tables::kBindPort.key()));
  }
}

}  // namespace foxtail::cli
