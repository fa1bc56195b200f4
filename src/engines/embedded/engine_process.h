#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <utility>

#include "base/child_process.h"
#include "engines/embedded/engine_link.h"

namespace foxtail::engines::embedded {

// A foxtail-engine child. Thread-safe.
class EngineProcess final : public EngineLink {
 public:
  // Starts the child. Stop() removes `scratch`.
  EngineProcess(Command command, std::filesystem::path scratch);

  // Makes a connection one of the engine's channels. Throws Error if the engine does not take it
  // within a moment.
  void HandOver(int socket);

  [[nodiscard]] pid_t pid() const { return child_.pid(); }
  [[nodiscard]] std::optional<std::string> Ending() override { return child_.AwaitExit({}); }

  // "The end of its log (FILE): ...", or that the log is empty.
  [[nodiscard]] std::string LogTail() const;

  void Stop() override;

 private:
  EngineProcess(Command command, std::filesystem::path scratch,
                std::pair<FileDescriptor, FileDescriptor> lifeline);

  [[nodiscard]] std::unique_ptr<Stream> Connect(const std::stop_token& stop,
                                                Duration patience) override;
  [[nodiscard]] std::string DescribeLoss(const std::string& symptom) override;

  const Command command_;
  const std::filesystem::path scratch_;
  const FileDescriptor lifeline_;
  ChildProcess child_;
  std::atomic<bool> stopped_{false};
};

}  // namespace foxtail::engines::embedded
