#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>
#include <unordered_map>

#include "base/clock.h"
#include "base/error.h"
#include "base/file_descriptor.h"
#include "base/stream.h"
#include "base/thread_pool.h"

namespace foxtail {

namespace tls {
class Identity;
}  // namespace tls

// The protocol's side of one connection. It writes replies to the stream that it was made for,
// which outlives it. Calls come one at a time, except for OnHangup().
class ConnectionHandler {
 public:
  virtual ~ConnectionHandler() = default;

  // Serves the first message in `input` and returns its size, or returns 0 if it is incomplete.
  // May block. Throwing ends the connection.
  virtual std::size_t OnInput(std::string_view input) = 0;

  // Whether the peer has earned the right to stay silent.
  [[nodiscard]] virtual bool MayIdle() const { return true; }

  // The connection is being ended for `reason`, which the handler may pass on to the peer.
  virtual void OnEnding(const Error& /*reason*/) {}

  // The peer has gone or the server is stopping: make a blocked OnInput() return. Comes from
  // another thread, during or around any other call, and must not block.
  virtual void OnHangup() {}
};

struct ConnectionLimits {
  std::size_t max_connections = SIZE_MAX;
  // For the incomplete messages of all connections together, beyond the first 64 KiB of each.
  std::size_t max_pending_bytes = SIZE_MAX;
  // How long a peer may take over one message, or stay silent before it MayIdle(). Zero: for ever.
  Duration patience{};
  // How long it may take to send its first byte, with the TLS handshake before that, if it may not
  // idle or must shake hands. Zero: for ever.
  Duration opening_patience{};
};

// Serves many connections. An idle or slow one holds no thread; one whose handler blocks holds
// exactly one and delays no other. Thread-safe.
class ConnectionServer {
 public:
  using HandlerFactory = std::function<std::unique_ptr<ConnectionHandler>(Stream&)>;

  ConnectionServer(const Clock& clock, ConnectionLimits limits, HandlerFactory make_handler);
  ConnectionServer(const ConnectionServer&) = delete;
  ConnectionServer& operator=(const ConnectionServer&) = delete;

  // Hangs up on everyone and waits for the handlers to return.
  ~ConnectionServer();

  // Accepts TCP connections from `listener`, and with `identity` only those under TLS. Call it at
  // most once.
  void Listen(FileDescriptor listener, std::shared_ptr<const tls::Identity> identity = nullptr);

  // Serves a socket that is already connected, without TLS.
  void Adopt(FileDescriptor socket);

  // Ends the connections that have outlasted the limits' patience. Call it regularly.
  void EndStalledConnections();

  [[nodiscard]] std::size_t connection_count() const;

 private:
  struct Connection;

  void Poll();
  void Watch();
  void AcceptWaiting();
  void Add(std::unique_ptr<Stream> stream);
  [[nodiscard]] Duration PatienceWith(const Connection& connection) const;
  [[nodiscard]] std::shared_ptr<Connection> Find(std::uint64_t id) const;
  [[nodiscard]] bool Serve(Connection& connection);
  [[nodiscard]] bool ReadAndHandle(Connection& connection);
  void Handle(Connection& connection, std::string_view input);
  void CountPending(Connection& connection, std::size_t bytes);

  const Clock& clock_;
  const ConnectionLimits limits_;
  const HandlerFactory make_handler_;

  FileDescriptor stop_signal_;
  FileDescriptor input_poll_;   // Pool threads wait here for input, and serve it themselves.
  FileDescriptor hangup_poll_;  // The watcher waits here for hang-ups and new connections.
  FileDescriptor listener_;
  std::shared_ptr<const tls::Identity> identity_;
  FileDescriptor spare_;  // Given up to turn a client away when descriptors have run out.

  mutable std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::shared_ptr<Connection>> connections_;
  std::uint64_t next_id_ = 0;

  std::atomic<std::size_t> pending_bytes_{0};
  std::atomic<int> pollers_{1};
  ThreadPool threads_;
  std::thread watcher_;
};

}  // namespace foxtail
