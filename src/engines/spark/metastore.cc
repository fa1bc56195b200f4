#include "engines/spark/metastore.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "base/child_process.h"
#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/sockets.h"
#include "base/text.h"
#include "base/tls/certificates.h"
#include "base/tls/context.h"
#include "metadata/properties.h"

namespace foxtail::engines::spark {
namespace {

namespace fs = std::filesystem;
using std::chrono::steady_clock;

constexpr int kFormatVersion = 1;
constexpr const char* kPortProperty = "spark.metastore.port";
constexpr const char* kHost = "127.0.0.1";
constexpr const char* kFolders[] = {"metastore", "warehouse", "catalog"};
constexpr Duration kTick{50};
constexpr Duration kPortPatience{3'000};
constexpr Duration kStartPatience{180'000};
constexpr Duration kStopPatience{3'000};
constexpr Duration kFirstPause{500};
constexpr Duration kLongestPause{30'000};
constexpr std::uintmax_t kMaxLogBytes = 8U << 20U;
constexpr std::uintmax_t kLogTailBytes = 2000;

template <typename Number>
std::optional<Number> ParseNumber(std::string_view text) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

void PrepareFolder(const fs::path& folder) {
  if (folder.string().find("${") != std::string::npos) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("Spark cannot keep tables in {}: Hadoop takes '${{' for a variable",
                            folder.string()));
  }
  CreatePrivateFolder(folder);
  const fs::path file = folder / "format-version";
  if (!fs::exists(file)) WriteFileAtomically(file, fmt::format("{}\n", kFormatVersion));
  const std::string text = ReadFile(file, 64);
  const std::optional<int> version = ParseNumber<int>(Trim(text));
  if (!version || *version < 1) {
    throw Error(ErrorKind::kInvalidInput, file.string() + " does not hold a version number");
  }
  if (*version > kFormatVersion) {
    throw Error(ErrorKind::kUnsupported,
                fmt::format("{} has format version {}, and this Foxtail reads up to {}. Use a "
                            "newer Foxtail",
                            folder.string(), *version, kFormatVersion));
  }
  for (const char* name : kFolders) CreatePrivateFolder(folder / name);
}

// The JVM of a gateway that was killed holds the port for a moment longer.
FileDescriptor ListenAgain(std::uint16_t port) {
  const TimePoint deadline = steady_clock::now() + kPortPatience;
  while (true) {
    try {
      return ListenTcp({.host = kHost, .port = port});
    } catch (const Error& error) {
      if (steady_clock::now() >= deadline) {
        LogWarning("The metastore moves to another port, unknown to engines already running: {}",
                   error.what());
        return {};
      }
    }
    std::this_thread::sleep_for(kTick);
  }
}

FileDescriptor Listen(metadata::Database& database) {
  const std::string kept = metadata::ReadProperty(database, kPortProperty).value_or("");
  FileDescriptor listener;
  if (const auto port = ParseNumber<std::uint16_t>(kept)) listener = ListenAgain(*port);
  if (!listener) {
    listener = ListenTcp({.host = kHost, .port = 0});
    metadata::WriteProperty(database, kPortProperty,
                            std::to_string(LocalEndpoint(listener.get()).port));
  }
  // Java takes an inherited socket to be blocking.
  if (fcntl(listener.get(), F_SETFL, 0) != 0) throw Error::FromErrno("Cannot set up a socket");
  return listener;
}

// It lasts, because engines and jobs that trust it outlive the gateway.
tls::KeyPair KeptKeyPair(metadata::Database& database) {
  const tls::KeyPair fresh = tls::KeyPair::SelfSigned(kHost);
  const std::string kept =
      metadata::SettleProperty(database, "spark.metastore.identity", fresh.chain + fresh.key);
  return {tls::CertificatesIn(kept, ""), tls::KeyIn(kept, "")};
}

std::uintmax_t SizeOf(const fs::path& file) {
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(file, failure);
  return failure ? 0 : size;
}

}  // namespace

struct Metastore::State {
  [[nodiscard]] Command JvmCommand(int lifeline) const {
    // It does little and starts beside an engine, so it is tuned to start cheaply.
    std::vector<std::string> arguments = {"-Xms64m",          "-Xmx512m",
                                          "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
                                          "-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError"};
    if (options.jvm_options) {
      for (std::string& option : options.jvm_options()) arguments.push_back(std::move(option));
    }
    arguments.insert(arguments.end(), {"-cp", options.class_path,
                                       "foxtail.spark.metastore.MetastoreMain", options.folder});
    return {.program = options.java,
            .arguments = std::move(arguments),
            // Hadoop runs chmod, and the locale decides how Java spells file names.
            .environment = {"PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8",
                            "FOXTAIL_CERTIFICATE=" + identity.chain, "FOXTAIL_KEY=" + identity.key},
            .output_file = options.log_file,
            .working_folder = options.folder / "metastore",
            .descriptor_0 = listener.get(),
            .descriptor_3 = lifeline};
  }

  // Runs one JVM until it ends or the gateway stops. Throws if it never came to serve.
  void RunJvm() {
    const fs::path ready_file = options.folder / "metastore" / "ready";
    fs::remove(ready_file);
    if (SizeOf(options.log_file) > kMaxLogBytes) {
      fs::rename(options.log_file, options.log_file.string() + ".1");
    }
    const std::uintmax_t earlier_log = SizeOf(options.log_file);
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error::FromErrno("Cannot create a pipe");
    const FileDescriptor its_end(ends[0]);
    FileDescriptor lifeline(ends[1]);
    fchmod(its_end.get(), 0444);  // Java opens it anew, perhaps as another account.
    const Command command = JvmCommand(its_end.get());
    ChildProcess jvm(options.account ? options.account->Running(command) : command);

    const TimePoint deadline = steady_clock::now() + kStartPatience;
    bool ready = false;
    std::optional<std::string> ending;
    while (!ending && !stopping) {
      ending = jvm.AwaitExit(Duration::zero());
      if (!ready && fs::exists(ready_file)) {
        ready = true;
        SetFailure(std::nullopt);
        LogInfo("The metastore serves {} as process {}", uri, jvm.pid());
      }
      if (!ready && steady_clock::now() >= deadline) {
        ending = fmt::format("was not ready after {} s", kStartPatience.count() / 1000);
      }
      if (!ending) std::this_thread::sleep_for(kTick);
    }
    if (!ending) {
      lifeline = {};
      jvm.AwaitExit(kStopPatience);
    } else if (ready) {
      LogWarning("The metastore {}; see {}", *ending, options.log_file.string());
    } else {
      const std::uintmax_t written = SizeOf(options.log_file) - earlier_log;
      const std::string tail =
          ReadTail(options.log_file, written < kLogTailBytes ? written + 1 : kLogTailBytes);
      throw Error(ErrorKind::kUnavailable, fmt::format("It {}. The end of {}:\n{}", *ending,
                                                       options.log_file.string(), Trim(tail)));
    }
  }

  // With `turn_away`, engines get an error meanwhile instead of waiting for a JVM.
  void Pause(Duration pause, bool turn_away) const {
    const TimePoint deadline = steady_clock::now() + pause;
    while (!stopping && steady_clock::now() < deadline) {
      pollfd waiting{.fd = turn_away ? listener.get() : -1, .events = POLLIN, .revents = 0};
      if (poll(&waiting, 1, static_cast<int>(kTick.count())) <= 0) continue;
      const FileDescriptor refused(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!refused) std::this_thread::sleep_for(kTick);
    }
  }

  void Supervise() {
    for (Duration pause = kFirstPause; !stopping; pause = std::min(pause * 2, kLongestPause)) {
      bool failed = false;
      try {
        RunJvm();
        pause = kFirstPause;
      } catch (const std::exception& error) {
        failed = true;
        const std::string cause =
            fmt::format("The shared metastore cannot start. {}", error.what());
        LogError("{}", cause);
        SetFailure(cause);
      }
      Pause(pause, failed);
    }
  }

  void SetFailure(std::optional<std::string> cause) {
    const std::scoped_lock lock(mutex);
    failure = std::move(cause);
  }

  Options options;
  FileDescriptor listener;
  std::string uri;
  tls::KeyPair identity;  // Empty without TLS.
  std::atomic<bool> stopping{false};
  std::mutex mutex;
  std::optional<std::string> failure;  // Guarded by `mutex`.
  std::thread supervisor;
};

Metastore::Metastore(metadata::Database& database, Options options)
    : state_(std::make_unique<State>()) {
  options.folder = fs::absolute(options.folder);
  PrepareFolder(options.folder);
  for (const char* name : kFolders) {
    if (options.account) options.account->Give(options.folder / name);
  }
  CreatePrivateFolder(fs::absolute(options.log_file).parent_path());
  if (options.encrypted) state_->identity = KeptKeyPair(database);
  state_->options = std::move(options);
  state_->listener = Listen(database);
  state_->uri = "thrift://" + LocalEndpoint(state_->listener.get()).ToString();
  state_->supervisor = std::thread([state = state_.get()] { state->Supervise(); });
}

Metastore::~Metastore() {
  state_->stopping = true;
  state_->supervisor.join();
}

const std::string& Metastore::uri() const { return state_->uri; }

const std::string& Metastore::certificate() const { return state_->identity.chain; }

fs::path Metastore::warehouse() const { return state_->options.folder / "warehouse"; }

std::optional<std::string> Metastore::Failure() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->failure;
}

}  // namespace foxtail::engines::spark
