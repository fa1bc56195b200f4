#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/child_process.h"
#include "base/file_descriptor.h"
#include "protocols/gen/Engine.h"

namespace foxtail::engines::embedded {

namespace wire = foxtail::embedded;

// One conversation with the engine. Destroying it cancels what it started.
struct Channel {
  FileDescriptor socket;
  wire::EngineClient client;
};

// A foxtail-engine child and the channels to it; protocols/embedded.thrift has the rules.
// Thread-safe.
class EngineProcess {
 public:
  using Rpc = std::function<void(wire::EngineClient&)>;

  // Starts the child. Stop() removes `scratch`.
  EngineProcess(Command command, std::filesystem::path scratch);
  EngineProcess(const EngineProcess&) = delete;
  EngineProcess& operator=(const EngineProcess&) = delete;

  [[nodiscard]] std::unique_ptr<Channel> TakeChannel(const std::stop_token& stop);
  // Keeps a channel that carries no statement for later.
  void ReturnChannel(std::unique_ptr<Channel> channel);

  // Throws Error if `rpc` fails, after which the channel must be destroyed. A stop breaks it.
  void Invoke(Channel& channel, const std::stop_token& stop, const Rpc& rpc);
  // The same, on a channel that is taken and returned.
  void Invoke(const std::stop_token& stop, const Rpc& rpc);

  // For a call that the engine answers at once: gives up, silently, after a fraction of a second.
  void InvokeBriefly(const Rpc& rpc);

  [[nodiscard]] pid_t pid() const { return child_.pid(); }
  [[nodiscard]] std::optional<std::string> Ending() { return child_.AwaitExit({}); }

  // "The end of its log (FILE): ...", or that the log is empty.
  [[nodiscard]] std::string LogTail() const;

  void Stop();

 private:
  EngineProcess(Command command, std::filesystem::path scratch,
                std::pair<FileDescriptor, FileDescriptor> lifeline);

  [[nodiscard]] std::unique_ptr<Channel> NewChannel(const std::stop_token& stop,
                                                    Duration patience = {});
  [[noreturn]] void ThrowLost(const std::stop_token& stop, const std::string& symptom);

  const Command command_;
  const std::filesystem::path scratch_;
  const FileDescriptor lifeline_;
  ChildProcess child_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Channel>> idle_channels_;
  std::unique_ptr<Channel> brief_channel_;
};

}  // namespace foxtail::engines::embedded
