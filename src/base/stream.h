#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string_view>

#include "base/clock.h"
#include "base/sockets.h"

namespace foxtail {

namespace tls {
class Trust;
}  // namespace tls

// A connection that may be under TLS. For one thread at a time; another ends a wait by shutting
// socket() down. It waits and fails as the functions of sockets.h do.
class Stream {
 public:
  virtual ~Stream() = default;

  [[nodiscard]] virtual int socket() const = 0;
  [[nodiscard]] virtual bool encrypted() const = 0;

  virtual void Send(std::initializer_list<std::string_view> parts, Duration patience) = 0;
  [[nodiscard]] virtual std::size_t ReceiveSome(std::span<char> buffer, Duration patience) = 0;
  void ReceiveAll(std::span<char> buffer, Duration patience);

  // Does not wait: none if nothing has come, and 0 at the end of the stream.
  [[nodiscard]] virtual std::optional<std::size_t> ReceiveReady(std::span<char> buffer) = 0;
  // Whether bytes are ready that polling socket() would not show.
  [[nodiscard]] virtual bool holds_input() const = 0;

  // Sends what can go without waiting, and says that no more follows. Never throws.
  virtual void SayLastWords(std::string_view words) = 0;
};

// A connected socket, without TLS.
[[nodiscard]] std::unique_ptr<Stream> PlainStream(FileDescriptor socket);

// With `trust`, the server must prove that it is `endpoint.host`, or this fails with kUnavailable.
// A stop ends the handshake.
[[nodiscard]] std::unique_ptr<Stream> ConnectStream(const Endpoint& endpoint,
                                                    const std::shared_ptr<const tls::Trust>& trust,
                                                    Duration patience,
                                                    const std::stop_token& stop = {});

}  // namespace foxtail
