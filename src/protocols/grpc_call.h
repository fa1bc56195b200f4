#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "base/sockets.h"
#include "base/stream.h"
#include "base/tls/context.h"

// gRPC with messages as bytes and blocking calls, which keeps gRPC's headers out of all other code.
// Every kind of method is a stream in both directions. Nothing is read ahead beyond a window of a
// few megabytes, so a slow reader holds its peer back.
namespace foxtail::protocols {

// gRPC's own numbers. A relayed status may hold any other.
enum class GrpcCode : std::uint8_t {
  kOk = 0,
  kCancelled = 1,
  kUnknown = 2,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kUnimplemented = 12,
  kInternal = 13,
  kUnavailable = 14,
  kUnauthenticated = 16,
};

struct GrpcStatus {
  GrpcCode code = GrpcCode::kOk;
  std::string message;
  std::string details;  // A google.rpc.Status, or empty.

  [[nodiscard]] bool ok() const { return code == GrpcCode::kOk; }
};

// The client's end of a call. Destroying it cancels the call, and does not wait for the peer.
// For one thread at a time, except for Cancel().
class GrpcCall {
 public:
  virtual ~GrpcCall() = default;

  // Waits for room. If the call has ended the message is dropped, and Finish() says why.
  virtual void Write(std::string message, bool last) = 0;
  // For when the last message was not known to be the last.
  virtual void EndWrites() = 0;
  // None at the end of the replies, whatever the cause.
  [[nodiscard]] virtual std::optional<std::string> Read() = 0;
  // Called once, after Read() has given none.
  [[nodiscard]] virtual GrpcStatus Finish() = 0;
  // Makes the others return at once, now and later.
  virtual void Cancel() = 0;
};

// A connection, made at first use. Thread-safe; its calls may outlive it.
class GrpcChannel {
 public:
  // Every call presents `bearer_token`. With `trust`, it uses TLS, and the server must prove that
  // it is `server_name`, or if that is empty `peer.host`.
  GrpcChannel(const Endpoint& peer, std::string bearer_token,
              const std::shared_ptr<const tls::Trust>& trust = nullptr,
              const std::string& server_name = {});
  ~GrpcChannel();

  // `method` is "/package.Service/Method". Does not block. Zero `patience` sets no deadline.
  [[nodiscard]] std::unique_ptr<GrpcCall> Start(const std::string& method,
                                                Duration patience = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// A part of a message, which is sent from where it lies.
struct GrpcPiece {
  std::string_view bytes;
  std::shared_ptr<const void> owner;  // Held until they have been sent.
};

// The server's end of a call, for the thread that handles it.
class GrpcServerCall {
 public:
  virtual ~GrpcServerCall() = default;

  [[nodiscard]] virtual std::string method() const = 0;
  [[nodiscard]] virtual std::string peer_address() const = 0;  // An IP address.
  // Names the TCP connection, as ConnectedPeers() does.
  [[nodiscard]] virtual std::string peer() const = 0;
  // The last value of each. Names are in lower case, here and below.
  [[nodiscard]] virtual std::map<std::string, std::string> headers() const = 0;
  [[nodiscard]] virtual std::vector<std::string> HeaderValues(const std::string& name) const = 0;
  // Fires when the client cancels or goes away, or the server stops.
  [[nodiscard]] virtual std::stop_token stop_token() const = 0;

  // Before the first reply. Values are printable ASCII.
  virtual void AddHeader(const std::string& name, const std::string& value) = 0;
  virtual void AddTrailer(const std::string& name, const std::string& value) = 0;

  // None at the end of the requests, or once the call is cancelled. The stop token tells which.
  [[nodiscard]] virtual std::optional<std::string> Read() = 0;
  // Waits for room. False once the call is cancelled.
  virtual bool Write(std::string message) = 0;
  virtual bool WritePieces(const std::vector<GrpcPiece>& message) = 0;
  // Keeps the last reply to go out together with a status that is ok. Does not wait.
  virtual void WriteLast(std::string message) = 0;
};

// Serves every method with one handler, on a thread for each call.
class GrpcServer {
 public:
  // An exception that escapes becomes the call's status.
  using Handler = std::function<GrpcStatus(GrpcServerCall&)>;

  struct Limits {
    std::size_t message_bytes;
    std::size_t calls;         // At once. More are refused as kResourceExhausted.
    Duration read_patience{};  // A call is cancelled if a request takes longer. Zero: never.
  };

  // Port 0 takes a free port. With `identity` it serves TLS alone. Throws Error if it cannot
  // listen.
  GrpcServer(const Endpoint& endpoint, const Limits& limits, Handler handler,
             std::shared_ptr<const tls::Identity> identity = nullptr);
  // Cancels every call, and waits for the handlers.
  ~GrpcServer();

  [[nodiscard]] const Endpoint& endpoint() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The other ends of all this process's TCP connections, since gRPC tells a server of none that
// closes. Costs a system call for each open file.
[[nodiscard]] std::set<std::string> ConnectedPeers();

}  // namespace foxtail::protocols
