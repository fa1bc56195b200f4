#include "protocols/hive_client.h"

#include <fmt/format.h>
#include <poll.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <chrono>
#include <climits>
#include <optional>
#include <utility>

#include "base/error.h"
#include "protocols/frame_transport.h"
#include "protocols/gen/HiveServer.h"
#include "protocols/sasl.h"

namespace foxtail::protocols {
namespace {

namespace thrift = apache::thrift;
using Stub = hive::HiveServerClient;

constexpr std::chrono::seconds kConnectPatience{10};
constexpr std::chrono::seconds kStallPatience{60};  // For silence in the middle of a message.
constexpr std::chrono::seconds kFarewellPatience{5};
constexpr int kWaitTickMillis = 100;
constexpr std::int64_t kLogLinesPerFetch = 1000;

class SocketTransport : public thrift::transport::TVirtualTransport<SocketTransport> {
 public:
  SocketTransport(int socket, const std::shared_ptr<thrift::TConfiguration>& configuration)
      : TVirtualTransport(configuration), socket_(socket) {}

  std::uint32_t read(std::uint8_t* into, std::uint32_t size) {
    return static_cast<std::uint32_t>(
        ReceiveSome(socket_, {reinterpret_cast<char*>(into), size}, kStallPatience));
  }

  void write(const std::uint8_t* bytes, std::uint32_t size) {
    SendAll(socket_, {{reinterpret_cast<const char*>(bytes), size}}, kStallPatience);
  }

 private:
  int socket_;
};

ProtocolPtr UnframedProtocol(int socket) {
  constexpr std::uint32_t kBufferBytes = 64 * 1024;
  const auto unlimited = std::make_shared<thrift::TConfiguration>(INT_MAX);
  const auto buffered = std::make_shared<thrift::transport::TBufferedTransport>(
      std::make_shared<SocketTransport>(socket, unlimited), kBufferBytes, unlimited);
  const auto protocol = std::make_shared<thrift::protocol::TBinaryProtocol>(buffered);
  protocol->setStrict(true, true);  // Otherwise another protocol's greeting reads as a length.
  return protocol;
}

// Returns the payload of the server's refusal, if it refuses.
std::optional<std::string> NegotiateSasl(int socket, const JdbcUrl& url) {
  // Servers that check no password still reject an empty one.
  const std::string credentials =
      PlainCredentials{url.user, url.password.empty() ? "anonymous" : url.password}.Encode();
  SendAll(socket,
          {SaslMessage{SaslStatus::kStart, "PLAIN"}.Encode(),
           SaslMessage{SaslStatus::kComplete, credentials}.Encode()},
          kConnectPatience);
  std::string received;
  std::optional<SaslMessage> reply;
  while (!(reply = ParseSaslMessage(received))) {
    char chunk[512];
    received.append(chunk, ReceiveSome(socket, chunk, kConnectPatience));
  }
  if (reply->status == SaslStatus::kComplete) return std::nullopt;
  return std::string(reply->payload);
}

// A hook that gives up after `patience`.
HiveClient::WaitHook Deadline(Duration patience) {
  return [end = std::chrono::steady_clock::now() + patience] {
    if (std::chrono::steady_clock::now() > end) throw Error(ErrorKind::kTimedOut, "No reply came");
  };
}

void Check(const hive::Status& status) {
  if (status.code != hive::StatusCode::ERROR && status.code != hive::StatusCode::INVALID_HANDLE) {
    return;
  }
  throw Error::Sql(status.sql_state,
                   status.message.empty() ? "The server gave no reason" : status.message,
                   status.notes);
}

hive::OperationRequest About(const hive::OperationHandle& operation) {
  hive::OperationRequest request;
  request.operation = operation;
  return request;
}

hive::FetchResultsRequest FetchRequest(const hive::OperationHandle& operation,
                                       hive::FetchType::type type, std::int64_t max_rows) {
  hive::FetchResultsRequest request;
  request.operation = operation;
  request.max_rows = max_rows;
  request.__set_fetch_type(static_cast<std::int16_t>(type));
  return request;
}

}  // namespace

class HiveClient::Connection {
 public:
  Connection(const Endpoint& endpoint, const JdbcUrl& url, WaitHook on_wait)
      : name_(endpoint.ToString()),
        socket_(ConnectTcp(endpoint, kConnectPatience)),
        stub_(url.sasl ? FramedClientProtocol(socket_.get(), kStallPatience)
                       : UnframedProtocol(socket_.get())),
        on_wait_(std::move(on_wait)) {
    if (url.sasl) Authenticate(url);
  }

  [[nodiscard]] bool open() const { return static_cast<bool>(socket_); }
  void set_on_wait(WaitHook on_wait) { on_wait_ = std::move(on_wait); }

  template <typename Request, typename Reply>
  Reply Call(void (Stub::*send)(const Request&), void (Stub::*receive)(Reply&),
             const Request& request) {
    if (!open()) throw Lost("It was closed earlier");
    // A call that ends half way leaves the stream out of step, so the socket goes with it.
    FileDescriptor socket = std::move(socket_);
    Reply reply;
    try {
      (stub_.*send)(request);
      AwaitReply(socket.get());
      (stub_.*receive)(reply);
    } catch (const thrift::TException& error) {
      throw Lost(fmt::format("The reply is not a HiveServer2's: {}", error.what()));
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::kCancelled) throw;
      throw Lost(error.what());
    }
    socket_ = std::move(socket);
    Check(reply.status);
    return reply;
  }

 private:
  void Authenticate(const JdbcUrl& url) {
    std::optional<std::string> refusal;
    try {
      refusal = NegotiateSasl(socket_.get(), url);
    } catch (const Error& error) {
      throw Error(ErrorKind::kUnavailable,
                  fmt::format("{} does not answer as a HiveServer2 with SASL ({}). Check the port, "
                              "or add ;auth=noSasl to the URL",
                              name_, error.what()));
    }
    if (refusal) throw Error(ErrorKind::kDenied, fmt::format("{} refused: {}", name_, *refusal));
  }

  void AwaitReply(int socket) const {
    pollfd wanted{.fd = socket, .events = POLLIN, .revents = 0};
    while (poll(&wanted, 1, kWaitTickMillis) <= 0) {
      if (on_wait_) on_wait_();
    }
  }

  [[nodiscard]] Error Lost(std::string_view why) const {
    return {ErrorKind::kUnavailable, fmt::format("Lost the connection to {}. {}", name_, why)};
  }

  std::string name_;
  FileDescriptor socket_;
  Stub stub_;
  WaitHook on_wait_;
};

HiveClient::HiveClient(JdbcUrl url, const WaitHook& on_wait) : url_(std::move(url)) {
  std::string failures;
  for (const Endpoint& endpoint : url_.endpoints) {
    try {
      connection_ = std::make_unique<Connection>(endpoint, url_, on_wait);
      endpoint_ = endpoint;
      break;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kUnavailable) throw;
      failures += (failures.empty() ? "" : "; ") + std::string(error.what());
    }
  }
  if (!connection_) throw Error(ErrorKind::kUnavailable, failures);
  OpenSession();
}

HiveClient::~HiveClient() {
  try {
    connection_->set_on_wait(Deadline(kFarewellPatience));
    hive::SessionRequest request;
    request.session = session_;
    connection_->Call(&Stub::send_CloseSession, &Stub::recv_CloseSession, request);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The server ends the session of a connection that has gone.
  }
}

bool HiveClient::connected() const { return connection_->open(); }

void HiveClient::OpenSession() {
  hive::OpenSessionRequest request;
  request.protocol = hive::ProtocolVersion::V10;
  request.__set_user(url_.user);
  if (!url_.sasl && !url_.password.empty()) request.__set_password(url_.password);
  request.__set_configuration(url_.configuration);
  const auto reply = connection_->Call(&Stub::send_OpenSession, &Stub::recv_OpenSession, request);
  if (reply.protocol < hive::ProtocolVersion::V6) {
    throw Error(ErrorKind::kUnsupported, "The server's protocol is older than Hive 0.13's");
  }
  session_ = reply.session;
}

std::string HiveClient::ServerName() {
  const auto ask = [this](hive::InfoType::type type) {
    hive::GetInfoRequest request;
    request.session = session_;
    request.type = type;
    return connection_->Call(&Stub::send_GetInfo, &Stub::recv_GetInfo, request).value.text;
  };
  const std::string name = ask(hive::InfoType::DBMS_NAME);
  return name + ' ' + ask(hive::InfoType::DBMS_VERSION);
}

hive::OperationHandle HiveClient::Execute(const std::string& statement) {
  hive::ExecuteStatementRequest request;
  request.session = session_;
  request.statement = statement;
  request.__set_run_async(true);
  return connection_->Call(&Stub::send_ExecuteStatement, &Stub::recv_ExecuteStatement, request)
      .operation;
}

hive::GetOperationStatusReply HiveClient::Status(const hive::OperationHandle& operation) {
  hive::GetOperationStatusRequest request;
  request.operation = operation;
  request.__set_with_progress(true);
  return connection_->Call(&Stub::send_GetOperationStatus, &Stub::recv_GetOperationStatus, request);
}

hive::Schema HiveClient::Schema(const hive::OperationHandle& operation) {
  return connection_
      ->Call(&Stub::send_GetResultSetMetadata, &Stub::recv_GetResultSetMetadata, About(operation))
      .schema;
}

std::vector<hive::Column> HiveClient::Fetch(const hive::OperationHandle& operation,
                                            std::int64_t max_rows) {
  return connection_
      ->Call(&Stub::send_FetchResults, &Stub::recv_FetchResults,
             FetchRequest(operation, hive::FetchType::ROWS, max_rows))
      .results.columns;
}

std::vector<std::string> HiveClient::FetchLog(const hive::OperationHandle& operation) {
  auto reply = connection_->Call(&Stub::send_FetchResults, &Stub::recv_FetchResults,
                                 FetchRequest(operation, hive::FetchType::LOG, kLogLinesPerFetch));
  if (reply.results.columns.empty()) return {};
  return std::move(reply.results.columns.front().strings.values);
}

void HiveClient::Cancel(const hive::OperationHandle& operation) {
  connection_->Call(&Stub::send_CancelOperation, &Stub::recv_CancelOperation, About(operation));
}

void HiveClient::Close(const hive::OperationHandle& operation) {
  connection_->Call(&Stub::send_CloseOperation, &Stub::recv_CloseOperation, About(operation));
}

void HiveClient::CancelFromOutside(const hive::OperationHandle& operation) const {
  Connection(endpoint_, url_, Deadline(kFarewellPatience))
      .Call(&Stub::send_CancelOperation, &Stub::recv_CancelOperation, About(operation));
}

}  // namespace foxtail::protocols
