#include "base/connection_server.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <string>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/sockets.h"
#include "base/tls/context.h"

namespace foxtail {
namespace {

// Connections are numbered from 0.
constexpr std::uint64_t kStopId = UINT64_MAX;
constexpr std::uint64_t kListenerId = UINT64_MAX - 1;
constexpr std::size_t kReadBytes = std::size_t{64} << 10;
constexpr int kMaxPollers = 4;
constexpr TimePoint kNotWaiting = TimePoint::max();

FileDescriptor Created(int descriptor) {
  if (descriptor < 0) throw Error::FromErrno("Cannot set up to wait for connections");
  return FileDescriptor(descriptor);
}

bool Subscribe(const FileDescriptor& poll, int action, int descriptor, std::uint32_t events,
               std::uint64_t id) {
  epoll_event event{.events = events, .data = {.u64 = id}};
  return epoll_ctl(poll.get(), action, descriptor, &event) == 0;
}

std::uint64_t NextEvent(const FileDescriptor& poll) {
  epoll_event event{};
  while (epoll_wait(poll.get(), &event, 1, -1) != 1) {
  }
  return event.data.u64;
}

FileDescriptor OpenSpare() { return FileDescriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)); }

// Closing with unread input resets the connection, and the peer may lose our last words. Returns
// whether more may come.
bool DiscardInput(int socket) {
  std::array<char, 4096> ignored{};
  for (std::size_t total = 0; total < kReadBytes; total += ignored.size()) {
    const ssize_t size = recv(socket, ignored.data(), ignored.size(), MSG_DONTWAIT);
    if (size <= 0) return size < 0 && errno == EAGAIN;
  }
  return true;
}

}  // namespace

struct ConnectionServer::Connection {
  std::unique_ptr<Stream> stream;
  std::unique_ptr<ConnectionHandler> handler;

  // The poll hands a connection to one thread at a time; this orders their memory accesses.
  std::mutex serving;
  std::string pending;
  std::size_t counted_bytes = 0;
  bool refused = false;  // It lacks TLS, and is kept until it has read why.

  std::atomic<TimePoint> waiting_since{kNotWaiting};
  std::atomic<bool> has_spoken{false};
  std::atomic<bool> stalled{false};
};

ConnectionServer::ConnectionServer(const Clock& clock, ConnectionLimits limits,
                                   HandlerFactory make_handler)
    : clock_(clock),
      limits_(limits),
      make_handler_(std::move(make_handler)),
      stop_signal_(Created(eventfd(0, EFD_CLOEXEC))),
      input_poll_(Created(epoll_create1(EPOLL_CLOEXEC))),
      hangup_poll_(Created(epoll_create1(EPOLL_CLOEXEC))),
      spare_(OpenSpare()) {
  Subscribe(input_poll_, EPOLL_CTL_ADD, stop_signal_.get(), EPOLLIN, kStopId);
  Subscribe(hangup_poll_, EPOLL_CTL_ADD, stop_signal_.get(), EPOLLIN, kStopId);
  threads_.Post([this] { Poll(); });
  watcher_ = std::thread([this] { Watch(); });
}

ConnectionServer::~ConnectionServer() {
  eventfd_write(stop_signal_.get(), 1);
  watcher_.join();
  decltype(connections_) remaining;
  {
    const std::scoped_lock lock(mutex_);
    remaining.swap(connections_);
  }
  for (const auto& [id, connection] : remaining) {
    shutdown(connection->stream->socket(), SHUT_RDWR);
    connection->handler->OnHangup();
  }
}

void ConnectionServer::Listen(FileDescriptor listener,
                              std::shared_ptr<const tls::Identity> identity) {
  identity_ = std::move(identity);
  listener_ = std::move(listener);
  if (!Subscribe(hangup_poll_, EPOLL_CTL_ADD, listener_.get(), EPOLLIN, kListenerId)) {
    throw Error::FromErrno("Cannot wait for connections");
  }
}

void ConnectionServer::Adopt(FileDescriptor socket) { Add(PlainStream(std::move(socket))); }

void ConnectionServer::Add(std::unique_ptr<Stream> stream) {
  const auto connection = std::make_shared<Connection>();
  const int descriptor = stream->socket();
  connection->stream = std::move(stream);
  connection->handler = make_handler_(*connection->stream);
  if (!connection->handler->MayIdle() || connection->stream->encrypted()) {
    connection->waiting_since = clock_.Now();
  }

  std::unique_lock lock(mutex_);
  if (connections_.size() >= limits_.max_connections) {
    lock.unlock();
    connection->handler->OnEnding({ErrorKind::kLimitExceeded,
                                   fmt::format("The server has reached its limit of {} connections",
                                               limits_.max_connections)});
    DiscardInput(descriptor);
    return;
  }
  const std::uint64_t id = next_id_++;
  if (!Subscribe(hangup_poll_, EPOLL_CTL_ADD, descriptor, EPOLLRDHUP | EPOLLONESHOT, id) ||
      !Subscribe(input_poll_, EPOLL_CTL_ADD, descriptor, EPOLLIN | EPOLLONESHOT, id)) {
    throw Error::FromErrno("Cannot watch a connection");
  }
  connections_.emplace(id, connection);
}

void ConnectionServer::EndStalledConnections() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, connection] : connections_) {
    const Duration patience = PatienceWith(*connection);
    const TimePoint since = connection->waiting_since;
    if (since != kNotWaiting && clock_.Exceeded(since, patience) &&
        !connection->stalled.exchange(true)) {
      shutdown(connection->stream->socket(),
               SHUT_RD);  // Wakes a poller, which says why and closes.
    }
  }
}

Duration ConnectionServer::PatienceWith(const Connection& connection) const {
  return connection.has_spoken ? limits_.patience : limits_.opening_patience;
}

std::size_t ConnectionServer::connection_count() const {
  const std::scoped_lock lock(mutex_);
  return connections_.size();
}

std::shared_ptr<ConnectionServer::Connection> ConnectionServer::Find(std::uint64_t id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = connections_.find(id);
  return found == connections_.end() ? nullptr : found->second;
}

// The thread that learns of input serves it, which saves a hand-over on every call. It first
// makes sure that another thread is waiting in its place.
void ConnectionServer::Poll() {
  for (std::uint64_t id = NextEvent(input_poll_); id != kStopId; id = NextEvent(input_poll_)) {
    if (--pollers_ == 0) {
      ++pollers_;
      threads_.Post([this] { Poll(); });
    }
    if (const auto connection = Find(id)) {
      const std::scoped_lock serving(connection->serving);
      if (!Serve(*connection) ||
          !Subscribe(input_poll_, EPOLL_CTL_MOD, connection->stream->socket(),
                     EPOLLIN | EPOLLONESHOT, id)) {
        pending_bytes_ -= connection->counted_bytes;
        const std::scoped_lock lock(mutex_);
        connections_.erase(id);
      }
    }
    if (++pollers_ > kMaxPollers) {
      if (--pollers_ > 0) return;
      ++pollers_;  // The others went to work meanwhile.
    }
  }
}

void ConnectionServer::Watch() {
  for (std::uint64_t id = NextEvent(hangup_poll_); id != kStopId; id = NextEvent(hangup_poll_)) {
    try {
      if (id == kListenerId) {
        AcceptWaiting();
      } else if (const auto connection = Find(id)) {
        connection->handler->OnHangup();
      }
    } catch (const std::exception& error) {
      LogInfo("Dropped a connection: {}", error.what());
    }
  }
}

void ConnectionServer::AcceptWaiting() {
  FileDescriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (socket) {
    TuneTcp(socket.get());
    Add(identity_ ? identity_->Accept(std::move(socket)) : PlainStream(std::move(socket)));
  } else if (errno == EMFILE || errno == ENFILE) {
    spare_ = {};
    close(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    spare_ = OpenSpare();
    LogWarning("Turned a client away: the limit on open files is reached. Raise `ulimit -n`");
  }
}

bool ConnectionServer::Serve(Connection& connection) {
  const int socket = connection.stream->socket();
  if (connection.refused) return DiscardInput(socket) && !connection.stalled;
  try {
    if (connection.stalled) {
      throw Error(ErrorKind::kTimedOut,
                  fmt::format("The client sent no complete request within {} ms",
                              PatienceWith(connection).count()));
    }
    return ReadAndHandle(connection);
  } catch (const std::exception& error) {
    const Error reason = Error::From(error);
    connection.handler->OnEnding(reason);
    connection.refused = !connection.has_spoken && reason.kind() == ErrorKind::kDenied;
    return DiscardInput(socket) && connection.refused;
  }
}

bool ConnectionServer::ReadAndHandle(Connection& connection) {
  std::array<char, kReadBytes> buffer;  // NOLINT(*-member-init): only what is filled is read.
  do {
    const std::optional<std::size_t> size = connection.stream->ReceiveReady(buffer);
    if (!size) return true;
    if (*size == 0) {
      if (connection.pending.empty()) return false;
      throw Error(
          ErrorKind::kInvalidInput,
          fmt::format("The connection closed {} bytes into a message", connection.pending.size()));
    }
    Handle(connection, {buffer.data(), *size});
  } while (connection.stream->holds_input());
  return true;
}

void ConnectionServer::Handle(Connection& connection, std::string_view input) {
  const bool continued = !connection.pending.empty();
  if (continued) input = connection.pending.append(input);

  // Time spent in the handler is not the peer's.
  const TimePoint waiting_since = connection.waiting_since.exchange(kNotWaiting);
  const bool opening = !connection.has_spoken.exchange(true);
  bool served = false;
  while (const std::size_t used = input.empty() ? 0 : connection.handler->OnInput(input)) {
    input.remove_prefix(used);
    served = true;
  }
  if (served || !continued) std::string(input).swap(connection.pending);
  CountPending(connection, connection.pending.size());

  const bool may_idle = connection.handler->MayIdle();
  if (!may_idle || !connection.pending.empty()) {
    const bool restart = opening || waiting_since == kNotWaiting || (served && may_idle);
    connection.waiting_since = restart ? clock_.Now() : waiting_since;
  }
}

void ConnectionServer::CountPending(Connection& connection, std::size_t bytes) {
  const std::size_t counted = bytes - std::min(bytes, kReadBytes);
  const std::size_t before = std::exchange(connection.counted_bytes, counted);
  if (counted == before) return;
  const std::size_t total = pending_bytes_ += counted - before;
  if (total > limits_.max_pending_bytes && counted > before) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("The server is already receiving {} bytes of large requests; try again",
                            limits_.max_pending_bytes));
  }
}

}  // namespace foxtail
