#include "base/stream.h"

#include <sys/socket.h>

#include <cerrno>
#include <utility>

#include "base/tls/context.h"

namespace foxtail {
namespace {

class SocketStream final : public Stream {
 public:
  explicit SocketStream(FileDescriptor socket) : socket_(std::move(socket)) {}

  [[nodiscard]] int socket() const override { return socket_.get(); }
  [[nodiscard]] bool encrypted() const override { return false; }
  [[nodiscard]] bool holds_input() const override { return false; }

  void Send(std::initializer_list<std::string_view> parts, Duration patience) override {
    SendAll(socket(), parts, patience);
  }

  std::size_t ReceiveSome(std::span<char> buffer, Duration patience) override {
    return foxtail::ReceiveSome(socket(), buffer, patience);
  }

  std::optional<std::size_t> ReceiveReady(std::span<char> buffer) override {
    const ssize_t size = recv(socket(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (size >= 0) return static_cast<std::size_t>(size);
    if (errno == EAGAIN || errno == EINTR) return std::nullopt;
    return 0;
  }

  void SayLastWords(std::string_view words) override {
    send(socket(), words.data(), words.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    shutdown(socket(), SHUT_WR);
  }

 private:
  const FileDescriptor socket_;
};

}  // namespace

void Stream::ReceiveAll(std::span<char> buffer, Duration patience) {
  while (!buffer.empty()) buffer = buffer.subspan(ReceiveSome(buffer, patience));
}

std::unique_ptr<Stream> PlainStream(FileDescriptor socket) {
  return std::make_unique<SocketStream>(std::move(socket));
}

std::unique_ptr<Stream> ConnectStream(const Endpoint& endpoint,
                                      const std::shared_ptr<const tls::Trust>& trust,
                                      Duration patience, const std::stop_token& stop) {
  FileDescriptor socket = ConnectTcp(endpoint, patience);
  return trust ? trust->Secure(std::move(socket), endpoint, patience, stop)
               : PlainStream(std::move(socket));
}

}  // namespace foxtail
