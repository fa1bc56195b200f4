#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/clock.h"
#include "base/file_descriptor.h"

// Stream sockets. Every function throws Error on failure; descriptors close on exec; a write to a
// closed peer raises no signal. A `patience` of zero waits for ever.
namespace foxtail {

struct Endpoint {
  std::string host;
  std::uint16_t port = 0;

  // "host:port", with an IPv6 address in brackets.
  [[nodiscard]] std::string ToString() const;
  // Reads that form. Without a port it has `default_port`, unless that is 0.
  [[nodiscard]] static Endpoint Parse(std::string_view text, std::uint16_t default_port = 0);
};

[[nodiscard]] std::string HostName();
// Whether `host` is an IPv4 or IPv6 address, not a name.
[[nodiscard]] bool IsAddress(const std::string& host);

// A non-blocking listener. Port 0 takes a free port.
[[nodiscard]] FileDescriptor ListenTcp(const Endpoint& endpoint);
[[nodiscard]] FileDescriptor ConnectTcp(const Endpoint& endpoint, Duration patience);
[[nodiscard]] std::pair<FileDescriptor, FileDescriptor> SocketPair();

[[nodiscard]] Endpoint LocalEndpoint(int socket);
[[nodiscard]] Endpoint PeerEndpoint(int socket);

// Sends small messages at once, and probes a quiet peer so that one which vanished is noticed.
void TuneTcp(int socket);

// Sends all of `parts`. Fails with kTimedOut if the peer takes nothing for `patience`.
void SendAll(int socket, std::initializer_list<std::string_view> parts, Duration patience = {});

// Whether input, or its end, comes within `patience`.
[[nodiscard]] bool AwaitInput(int socket, Duration patience);

// Waits for at least one byte. Fails with kUnavailable at the end of the stream.
[[nodiscard]] std::size_t ReceiveSome(int socket, std::span<char> buffer, Duration patience = {});
void ReceiveAll(int socket, std::span<char> buffer, Duration patience = {});

// Hands a descriptor to the process at the other end of a socket pair.
void SendDescriptor(int socket, int descriptor, Duration patience);
// Waits for one; returns none when the other end has closed.
[[nodiscard]] FileDescriptor ReceiveDescriptor(int socket);

// Lifts this process's limit on open files as far as it may, and returns the new limit.
std::size_t RaiseOpenFileLimit();

}  // namespace foxtail
