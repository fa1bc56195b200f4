#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/stream.h"
#include "protocols/gen/Engine.h"

namespace foxtail::engines::embedded {

namespace wire = foxtail::embedded;

// One conversation with the engine. Destroying it cancels what it started.
struct Channel {
  std::unique_ptr<Stream> stream;
  wire::EngineClient client;
};

// The channels to a foxtail-engine process; protocols/embedded.thrift has the rules. Thread-safe.
class EngineLink {
 public:
  using Rpc = std::function<void(wire::EngineClient&)>;

  virtual ~EngineLink() = default;

  [[nodiscard]] std::unique_ptr<Channel> TakeChannel(const std::stop_token& stop);
  // Keeps a channel that carries no statement for later.
  void ReturnChannel(std::unique_ptr<Channel> channel);

  // Throws Error if `rpc` fails, after which the channel must be destroyed. A stop breaks it.
  void Invoke(Channel& channel, const std::stop_token& stop, const Rpc& rpc);
  // The same, on a channel that is taken and returned.
  void Invoke(const std::stop_token& stop, const Rpc& rpc);

  // For a call that the engine answers at once: gives up, silently, after a fraction of a second.
  void InvokeBriefly(const Rpc& rpc);

  // As in Engine.
  [[nodiscard]] virtual std::optional<std::string> Ending() = 0;
  virtual void Stop() = 0;

 protected:
  static constexpr Duration kMoment{200};

  [[nodiscard]] std::unique_ptr<Channel> NewChannel(const std::stop_token& stop,
                                                    Duration patience = {});
  [[noreturn]] void ThrowLost(const std::stop_token& stop, const std::string& symptom);

 private:
  // A stream with the engine at its other end. A `patience` of zero leaves it to the link.
  [[nodiscard]] virtual std::unique_ptr<Stream> Connect(const std::stop_token& stop,
                                                        Duration patience) = 0;
  // For the client of a call that broke off.
  [[nodiscard]] virtual std::string DescribeLoss(const std::string& symptom) = 0;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Channel>> idle_channels_;
  std::unique_ptr<Channel> brief_channel_;
};

}  // namespace foxtail::engines::embedded
