#include "engines/embedded/engine_link.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <utility>

#include "base/error.h"
#include "protocols/frame_transport.h"

namespace foxtail::engines::embedded {
namespace {

constexpr std::size_t kMaxIdleChannels = 16;

Error Cancelled() { return {ErrorKind::kCancelled, "The call to the engine was cancelled"}; }

}  // namespace

std::unique_ptr<Channel> EngineLink::TakeChannel(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (idle_channels_.empty()) {
    lock.unlock();
    return NewChannel(stop);
  }
  auto channel = std::move(idle_channels_.back());
  idle_channels_.pop_back();
  return channel;
}

void EngineLink::ReturnChannel(std::unique_ptr<Channel> channel) {
  const std::scoped_lock lock(mutex_);
  if (idle_channels_.size() < kMaxIdleChannels) idle_channels_.push_back(std::move(channel));
}

std::unique_ptr<Channel> EngineLink::NewChannel(const std::stop_token& stop, Duration patience) {
  std::unique_ptr<Stream> stream = Connect(stop, patience);
  auto protocol = protocols::FramedClientProtocol(*stream, patience);
  return std::make_unique<Channel>(std::move(stream), wire::EngineClient(std::move(protocol)));
}

void EngineLink::Invoke(Channel& channel, const std::stop_token& stop, const Rpc& rpc) {
  try {
    const std::stop_callback on_stop(stop, [&] { shutdown(channel.stream->socket(), SHUT_RDWR); });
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

void EngineLink::Invoke(const std::stop_token& stop, const Rpc& rpc) {
  auto channel = TakeChannel(stop);
  Invoke(*channel, stop, rpc);
  ReturnChannel(std::move(channel));
}

void EngineLink::InvokeBriefly(const Rpc& rpc) {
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

void EngineLink::ThrowLost(const std::stop_token& stop, const std::string& symptom) {
  if (stop.stop_requested()) throw Cancelled();
  throw Error(ErrorKind::kUnavailable, DescribeLoss(symptom));
}

}  // namespace foxtail::engines::embedded
