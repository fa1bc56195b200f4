#include "engines/embedded/engine_process.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/sockets.h"
#include "base/text.h"

namespace foxtail::engines::embedded {
namespace {

constexpr Duration kTimeToExit{2000};
// Room for a whole batch, which then passes in one write. The kernel may grant less.
constexpr int kSendBufferBytes = 1 << 20;

Command WithLifeline(Command command, const FileDescriptor& childs_end) {
  command.descriptor_3 = childs_end.get();
  return command;
}

}  // namespace

EngineProcess::EngineProcess(Command command, std::filesystem::path scratch)
    : EngineProcess(std::move(command), std::move(scratch), SocketPair()) {}

EngineProcess::EngineProcess(Command command, std::filesystem::path scratch,
                             std::pair<FileDescriptor, FileDescriptor> lifeline)
    : command_(std::move(command)),
      scratch_(std::move(scratch)),
      lifeline_(std::move(lifeline.first)),
      child_(WithLifeline(command_, lifeline.second)) {}

void EngineProcess::HandOver(int socket) { SendDescriptor(lifeline_.get(), socket, kMoment); }

std::unique_ptr<Stream> EngineProcess::Connect(const std::stop_token& stop, Duration patience) {
  auto [ours, theirs] = SocketPair();
  setsockopt(theirs.get(), SOL_SOCKET, SO_SNDBUF, &kSendBufferBytes, sizeof kSendBufferBytes);
  while (true) {
    try {
      HandOver(theirs.get());
      return PlainStream(std::move(ours));
    } catch (const Error& error) {
      const bool stalled = error.kind() == ErrorKind::kTimedOut;
      if (stalled && patience != Duration::zero()) throw;
      if (!stalled || stop.stop_requested()) ThrowLost(stop, error.what());
    }
  }
}

std::string EngineProcess::DescribeLoss(const std::string& symptom) {
  if (stopped_) return "The engine was stopped by an administrator, or with its gateway";
  // A dying process closes its sockets a little before it can be reaped.
  const auto ending = child_.AwaitExit(kTimeToExit);
  return fmt::format("The engine process {}. {}",
                     ending.value_or(fmt::format("stopped answering ({})", symptom)), LogTail());
}

std::string EngineProcess::LogTail() const {
  constexpr std::size_t kTailBytes = 2000;
  const std::string tail = ReadTail(command_.output_file, kTailBytes);
  if (Trim(tail).empty()) return "Its log is empty.";
  return fmt::format("The end of its log ({}):\n{}", command_.output_file.string(), Trim(tail));
}

void EngineProcess::Stop() {
  stopped_ = !Ending();
  shutdown(lifeline_.get(), SHUT_RDWR);
  child_.AwaitExit(kTimeToExit);
  child_.Kill();
  std::error_code ignored;  // The next start of the gateway tries again.
  std::filesystem::remove_all(scratch_, ignored);
}

}  // namespace foxtail::engines::embedded
