#include "base/sockets.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cstring>
#include <memory>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace foxtail {
namespace {

using AddressList = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

AddressList Resolve(const Endpoint& endpoint) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int status =
      getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found);
  if (status != 0) {
    throw Error(ErrorKind::kUnavailable,
                fmt::format("Cannot resolve host '{}': {}", endpoint.host, gai_strerror(status)));
  }
  return {found, &freeaddrinfo};
}

FileDescriptor NewSocket(const addrinfo& address) {
  return FileDescriptor(socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

void SetOption(int socket, int level, int option, int value) {
  setsockopt(socket, level, option, &value, sizeof value);
}

bool IsReady(int socket, short events, Duration patience) {
  pollfd wanted{.fd = socket, .events = events, .revents = 0};
  const int timeout = patience == Duration::zero()
                          ? -1
                          : static_cast<int>(std::min<Duration::rep>(patience.count(), INT_MAX));
  int ready = 0;
  do {
    ready = poll(&wanted, 1, timeout);
  } while (ready < 0 && errno == EINTR);
  return ready != 0;
}

// After a failed send or receive: returns once it is worth trying again.
void AwaitRetry(int socket, short events, Duration patience) {
  if (errno == EINTR) return;
  if (errno != EAGAIN) {
    throw Error(ErrorKind::kUnavailable, Error::FromErrno("The connection was lost").what());
  }
  if (!IsReady(socket, events, patience)) {
    throw Error(ErrorKind::kTimedOut,
                fmt::format("The peer {} nothing for {} ms", events == POLLIN ? "sent" : "read",
                            patience.count()));
  }
}

Endpoint Describe(int socket, decltype(&getsockname) query) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (query(socket, address, &size) != 0 ||
      getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    throw Error::FromErrno("Cannot read a socket's address");
  }
  std::string_view name = host.data();
  // An IPv4 client of an IPv6 listener must match IPv4 entries of deny lists.
  constexpr std::string_view kMapped = "::ffff:";
  if (name.starts_with(kMapped) && name.find('.') != std::string_view::npos) {
    name.remove_prefix(kMapped.size());
  }
  return {.host = std::string(name), .port = static_cast<std::uint16_t>(std::stoi(port.data()))};
}

// One byte of data with room for one descriptor beside it.
struct DescriptorMessage {
  DescriptorMessage() {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }
  DescriptorMessage(const DescriptorMessage&) = delete;
  DescriptorMessage& operator=(const DescriptorMessage&) = delete;

  char byte = 0;
  iovec data{.iov_base = &byte, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
};

}  // namespace

std::string Endpoint::ToString() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

Endpoint Endpoint::Parse(std::string_view text, std::uint16_t default_port) {
  const bool bracketed = text.starts_with('[') && text.find(']') != std::string_view::npos;
  const std::size_t end = bracketed ? text.find(']') + 1 : std::min(text.find(':'), text.size());
  Endpoint endpoint{std::string(bracketed ? text.substr(1, end - 2) : text.substr(0, end)),
                    default_port};
  if (const std::string_view rest = text.substr(end); !rest.empty()) {
    const auto [stop, failure] = std::from_chars(rest.begin() + 1, rest.end(), endpoint.port);
    if (rest.front() != ':' || failure != std::errc() || stop != rest.end()) endpoint.port = 0;
  }
  if (endpoint.host.empty() || endpoint.port == 0) {
    throw Error(ErrorKind::kInvalidInput, fmt::format("'{}' is not HOST:PORT", Printable(text)));
  }
  return endpoint;
}

std::string HostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

bool IsAddress(const std::string& host) {
  in6_addr parsed{};
  return inet_pton(AF_INET, host.c_str(), &parsed) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &parsed) == 1;
}

FileDescriptor ListenTcp(const Endpoint& endpoint) {
  const AddressList addresses = Resolve(endpoint);
  // "localhost" may list IPv6 first, while most clients try IPv4 first.
  const addrinfo* address = addresses.get();
  for (const addrinfo* other = address; other != nullptr; other = other->ai_next) {
    if (other->ai_family == AF_INET && address->ai_family != AF_INET) address = other;
  }
  const std::string action = "Cannot listen on " + endpoint.ToString();
  FileDescriptor listener = NewSocket(*address);
  if (!listener) throw Error::FromErrno(action);
  SetOption(listener.get(), SOL_SOCKET, SO_REUSEADDR, 1);
  constexpr int kBacklog = 4096;
  if (bind(listener.get(), address->ai_addr, address->ai_addrlen) != 0 ||
      listen(listener.get(), kBacklog) != 0) {
    throw Error::FromErrno(action);
  }
  return listener;
}

FileDescriptor ConnectTcp(const Endpoint& endpoint, Duration patience) {
  const AddressList addresses = Resolve(endpoint);
  int failure = 0;
  for (const addrinfo* address = addresses.get(); address != nullptr; address = address->ai_next) {
    FileDescriptor connection = NewSocket(*address);
    if (!connection || (connect(connection.get(), address->ai_addr, address->ai_addrlen) != 0 &&
                        errno != EINPROGRESS)) {
      failure = errno;
    } else if (!IsReady(connection.get(), POLLOUT, patience)) {
      failure = ETIMEDOUT;
    } else {
      socklen_t size = sizeof failure;
      getsockopt(connection.get(), SOL_SOCKET, SO_ERROR, &failure, &size);
    }
    if (failure == 0) {
      TuneTcp(connection.get());
      return connection;
    }
  }
  const std::string action = "Cannot connect to " + endpoint.ToString();
  errno = failure;
  throw Error(ErrorKind::kUnavailable, Error::FromErrno(action).what());
}

std::pair<FileDescriptor, FileDescriptor> SocketPair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error::FromErrno("Cannot create a socket pair");
  }
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Endpoint LocalEndpoint(int socket) { return Describe(socket, &getsockname); }
Endpoint PeerEndpoint(int socket) { return Describe(socket, &getpeername); }

void TuneTcp(int socket) {
  SetOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  SetOption(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  SetOption(socket, IPPROTO_TCP, TCP_KEEPIDLE, 120);
  SetOption(socket, IPPROTO_TCP, TCP_KEEPINTVL, 30);
  SetOption(socket, IPPROTO_TCP, TCP_KEEPCNT, 6);
}

void SendAll(int socket, std::initializer_list<std::string_view> parts, Duration patience) {
  std::vector<iovec> vectors;
  vectors.reserve(parts.size());
  for (const std::string_view part : parts) {
    if (!part.empty()) vectors.push_back({const_cast<char*>(part.data()), part.size()});
  }
  std::span<iovec> unsent(vectors);
  while (!unsent.empty()) {
    msghdr message{};
    message.msg_iov = unsent.data();
    message.msg_iovlen = unsent.size();
    const ssize_t result = sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (result < 0) {
      AwaitRetry(socket, POLLOUT, patience);
      continue;
    }
    for (auto sent = static_cast<std::size_t>(result); sent > 0;) {
      iovec& first = unsent.front();
      const std::size_t step = std::min(sent, first.iov_len);
      first = {static_cast<char*>(first.iov_base) + step, first.iov_len - step};
      sent -= step;
      if (first.iov_len == 0) unsent = unsent.subspan(1);
    }
  }
}

bool AwaitInput(int socket, Duration patience) { return IsReady(socket, POLLIN, patience); }

std::size_t ReceiveSome(int socket, std::span<char> buffer, Duration patience) {
  const int flags = patience == Duration::zero() ? 0 : MSG_DONTWAIT;
  while (true) {
    const ssize_t received = recv(socket, buffer.data(), buffer.size(), flags);
    if (received > 0) return static_cast<std::size_t>(received);
    if (received == 0) throw Error(ErrorKind::kUnavailable, "The peer closed the connection");
    AwaitRetry(socket, POLLIN, patience);
  }
}

void ReceiveAll(int socket, std::span<char> buffer, Duration patience) {
  while (!buffer.empty()) buffer = buffer.subspan(ReceiveSome(socket, buffer, patience));
}

void SendDescriptor(int socket, int descriptor, Duration patience) {
  DescriptorMessage message;
  cmsghdr* control = CMSG_FIRSTHDR(&message.header);
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  control->cmsg_len = CMSG_LEN(sizeof descriptor);
  std::memcpy(CMSG_DATA(control), &descriptor, sizeof descriptor);
  while (sendmsg(socket, &message.header, MSG_NOSIGNAL | MSG_DONTWAIT) < 0) {
    AwaitRetry(socket, POLLOUT, patience);
  }
}

FileDescriptor ReceiveDescriptor(int socket) {
  while (true) {
    DescriptorMessage message;
    const ssize_t received = recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC);
    if (received == 0 || (received < 0 && errno == ECONNRESET)) return {};
    if (received < 0) {
      AwaitRetry(socket, POLLIN, {});
      continue;
    }
    // At the limit on open files the kernel drops the descriptor, and its sender sees it close.
    const cmsghdr* control = CMSG_FIRSTHDR(&message.header);
    if (control == nullptr || control->cmsg_len != CMSG_LEN(sizeof(int))) continue;
    int descriptor = -1;
    std::memcpy(&descriptor, CMSG_DATA(control), sizeof descriptor);
    return FileDescriptor(descriptor);
  }
}

std::size_t RaiseOpenFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) throw Error::FromErrno("Cannot read the file limit");
  const rlimit raised{.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace foxtail
