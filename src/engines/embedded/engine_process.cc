#include "engines/embedded/engine_process.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/sockets.h"
#include "base/text.h"
#include "protocols/frame_transport.h"

namespace foxtail::engines::embedded {
namespace {

constexpr std::size_t kMaxIdleChannels = 16;
constexpr Duration kMoment{200};
constexpr Duration kTimeToExit{2000};

Command WithLifeline(Command command, const FileDescriptor& childs_end) {
  command.descriptor_3 = childs_end.get();
  return command;
}

Error Cancelled() { return {ErrorKind::kCancelled, "The call to the engine was cancelled"}; }

}  // namespace

EngineProcess::EngineProcess(Command command, std::filesystem::path scratch)
    : EngineProcess(std::move(command), std::move(scratch), SocketPair()) {}

EngineProcess::EngineProcess(Command command, std::filesystem::path scratch,
                             std::pair<FileDescriptor, FileDescriptor> lifeline)
    : command_(std::move(command)),
      scratch_(std::move(scratch)),
      lifeline_(std::move(lifeline.first)),
      child_(WithLifeline(command_, lifeline.second)) {}

std::unique_ptr<Channel> EngineProcess::TakeChannel(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (idle_channels_.empty()) {
    lock.unlock();
    return NewChannel(stop);
  }
  auto channel = std::move(idle_channels_.back());
  idle_channels_.pop_back();
  return channel;
}

void EngineProcess::ReturnChannel(std::unique_ptr<Channel> channel) {
  const std::scoped_lock lock(mutex_);
  if (idle_channels_.size() < kMaxIdleChannels) idle_channels_.push_back(std::move(channel));
}

std::unique_ptr<Channel> EngineProcess::NewChannel(const std::stop_token& stop, Duration patience) {
  auto [ours, theirs] = SocketPair();
  while (true) {
    try {
      SendDescriptor(lifeline_.get(), theirs.get(), kMoment);
      break;
    } catch (const Error& error) {
      const bool stalled = error.kind() == ErrorKind::kTimedOut;
      if (stalled && patience != Duration::zero()) throw;
      if (!stalled || stop.stop_requested()) ThrowLost(stop, error.what());
    }
  }
  auto protocol = protocols::FramedClientProtocol(ours.get(), patience);
  return std::make_unique<Channel>(std::move(ours), wire::EngineClient(std::move(protocol)));
}

void EngineProcess::Invoke(Channel& channel, const std::stop_token& stop, const Rpc& rpc) {
  try {
    const std::stop_callback on_stop(stop, [&] { shutdown(channel.socket.get(), SHUT_RDWR); });
    rpc(channel.client);
  } catch (const wire::Failure& failure) {
    throw Error::Sql(failure.sql_state, failure.message, failure.notes);
  } catch (const apache::thrift::TApplicationException& error) {
    throw Error(ErrorKind::kInternal, fmt::format("The engine failed: {}", error.what()));
  } catch (const std::exception& error) {
    ThrowLost(stop, error.what());
  }
  // The stop may have come just after the reply, and broken the channel all the same.
  if (stop.stop_requested()) throw Cancelled();
}

void EngineProcess::Invoke(const std::stop_token& stop, const Rpc& rpc) {
  auto channel = TakeChannel(stop);
  Invoke(*channel, stop, rpc);
  ReturnChannel(std::move(channel));
}

void EngineProcess::InvokeBriefly(const Rpc& rpc) {
  std::unique_lock lock(mutex_);
  std::unique_ptr<Channel> channel = std::move(brief_channel_);
  lock.unlock();
  try {
    if (!channel) channel = NewChannel({}, kMoment);
    rpc(channel->client);
  } catch (const std::exception&) {
    return;  // The call that this one asks about will report any lasting trouble.
  }
  lock.lock();
  brief_channel_ = std::move(channel);
}

void EngineProcess::ThrowLost(const std::stop_token& stop, const std::string& symptom) {
  if (stop.stop_requested()) throw Cancelled();
  // A dying process closes its sockets a little before it can be reaped.
  const auto ending = child_.AwaitExit(kTimeToExit);
  throw Error(
      ErrorKind::kUnavailable,
      fmt::format("The engine process {}. {}",
                  ending.value_or(fmt::format("stopped answering ({})", symptom)), LogTail()));
}

std::string EngineProcess::LogTail() const {
  constexpr std::size_t kTailBytes = 2000;
  const std::string tail = ReadTail(command_.output_file, kTailBytes);
  if (Trim(tail).empty()) return "Its log is empty.";
  return fmt::format("The end of its log ({}):\n{}", command_.output_file.string(), Trim(tail));
}

void EngineProcess::Stop() {
  shutdown(lifeline_.get(), SHUT_RDWR);
  child_.AwaitExit(kTimeToExit);
  child_.Kill();
  std::error_code ignored;  // The next start of the gateway tries again.
  std::filesystem::remove_all(scratch_, ignored);
}

}  // namespace foxtail::engines::embedded
