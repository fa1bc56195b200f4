#include "cluster/kept_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cluster/keeper_files.h"

namespace foxtail::cluster {
namespace {

namespace fs = std::filesystem;

// None if the keeper is not there.
FileDescriptor OpenControl(const fs::path& folder) {
  const fs::path fifo = folder / keeper::kControl;
  const std::string action = "Cannot open " + fifo.string();
  FileDescriptor control(open(fifo.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (!control && errno != ENXIO && errno != ENOENT) throw Error::FromErrno(action);
  return control;
}

// Where the link points once it has been settled; empty if the folder is gone.
std::string SettleStart(const fs::path& folder) {
  std::error_code failure;
  fs::create_symlink(keeper::kRevoked, folder / keeper::kStarted, failure);
  if (failure == std::errc::no_such_file_or_directory) return "";
  return fs::read_symlink(folder / keeper::kStarted);
}

}  // namespace

KeptProcess::KeptProcess(fs::path folder, const Clock& clock, Duration start_timeout)
    : folder_(std::move(folder)),
      clock_(clock),
      start_timeout_(start_timeout),
      since_(clock.Now()) {}

void KeptProcess::Start(const fs::path& keeper, const Command& command,
                        std::int64_t max_log_bytes) {
  Command kept{.program = keeper,
               .arguments = {folder_, command.output_file, std::to_string(max_log_bytes),
                             command.working_folder, command.program},
               .environment = command.environment,
               .output_file = command.output_file};
  kept.arguments.insert(kept.arguments.end(), command.arguments.begin(), command.arguments.end());
  keeper_ = std::make_unique<ChildProcess>(kept);
  keeper_->Release();
}

// The order matters: a keeper that is gone has written all that it ever will.
AppStatus KeptProcess::Poll() {
  bool kept = keeper_ && !keeper_->AwaitExit({});
  if (!kept) {
    if (SettleStart(folder_) == keeper::kRevoked) {
      return keeper_ ? Ended(AppState::kFailed, "The job could not be started")
                     : Ended(AppState::kRevoked, "");
    }
    kept = static_cast<bool>(OpenControl(folder_));
  }
  ReadReport();
  if (!kept) return Ending();
  if (clock_.Now() - since_ >= start_timeout_) status_.state = AppState::kRunning;
  return status_;
}

void KeptProcess::ReadReport() {
  constexpr std::size_t kMaxBytes = 1024;
  struct stat report{};
  if (!status_.id.empty() || stat((folder_ / keeper::kReport).c_str(), &report) != 0) return;
  if (report.st_size == 0 && report.st_uid != geteuid()) return;
  const auto lines = SplitList(ReadTail(folder_ / keeper::kReport, kMaxBytes), '\n');
  status_.state = AppState::kRunning;
  if (!lines.empty()) status_.id = Printable(lines[0]);
  if (lines.size() > 1 && lines[1].starts_with("http"))
    status_.url = Printable(lines[1], kMaxBytes);
}

AppStatus KeptProcess::Ending() const {
  int status = 0;
  int signal = 0;
  bool kill_was_asked = false;
  if (!fs::exists(folder_ / keeper::kEnding)) {
    return Ended(AppState::kUnknown,
                 "Its process is gone and left no exit status, as when its machine restarts");
  }
  if (!(std::ifstream(folder_ / keeper::kEnding) >> status >> signal >> kill_was_asked)) {
    throw Error(ErrorKind::kSystem, "Cannot read " + (folder_ / keeper::kEnding).string());
  }
  if (status == 0 && signal == 0) return Ended(AppState::kFinished, "");
  if (kill_was_asked) return Ended(AppState::kKilled, "");
  return Ended(AppState::kFailed, signal == 0
                                      ? fmt::format("The job exited with status {}", status)
                                      : fmt::format("The job was killed by signal {}", signal));
}

AppStatus KeptProcess::Ended(AppState state, std::string diagnostic) const {
  return {
      .state = state, .id = status_.id, .url = status_.url, .diagnostic = std::move(diagnostic)};
}

void KeptProcess::Kill() {
  if (const FileDescriptor control = OpenControl(folder_)) {
    std::ignore = write(control.get(), "k", 1);  // It fails only if the keeper has just ended.
  }
}

}  // namespace foxtail::cluster
