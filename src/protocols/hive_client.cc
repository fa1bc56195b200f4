#include "protocols/hive_client.h"

#include <fmt/format.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TVirtualTransport.h>

#include <chrono>
#include <climits>
#include <utility>

#include "base/error.h"
#include "base/tls/context.h"
#include "protocols/gen/HiveServer.h"

namespace foxtail::protocols {
namespace {

namespace thrift = apache::thrift;
using Stub = hive::HiveServerClient;

constexpr std::chrono::seconds kFarewellPatience{5};
constexpr std::int64_t kLogLinesPerFetch = 1000;

class LinkTransport : public thrift::transport::TVirtualTransport<LinkTransport> {
 public:
  LinkTransport(std::unique_ptr<HiveLink> link, WaitHook on_wait)
      : TVirtualTransport(std::make_shared<thrift::TConfiguration>(INT_MAX)),
        link_(std::move(link)),
        on_wait_(std::move(on_wait)) {}

  void set_on_wait(WaitHook on_wait) { on_wait_ = std::move(on_wait); }

  [[nodiscard]] bool isOpen() const override { return link_ != nullptr; }
  void close() override { link_.reset(); }

  void write(const std::uint8_t* bytes, std::uint32_t size) {
    unsent_.append(reinterpret_cast<const char*>(bytes), size);
  }

  void flush() override {
    unread_ = {};
    link_->Call(std::exchange(unsent_, {}), on_wait_);
  }

  std::uint32_t read(std::uint8_t* into, std::uint32_t size) {
    if (unread_.empty()) unread_ = link_->Receive();
    const std::size_t taken = unread_.copy(reinterpret_cast<char*>(into), size);
    unread_.remove_prefix(taken);
    return static_cast<std::uint32_t>(taken);
  }

 private:
  std::unique_ptr<HiveLink> link_;
  WaitHook on_wait_;
  std::string unsent_;
  std::string_view unread_;
};

auto ProtocolOver(const std::shared_ptr<LinkTransport>& transport) {
  auto protocol = std::make_shared<thrift::protocol::TBinaryProtocolT<LinkTransport>>(transport);
  protocol->setStrict(true, true);  // Otherwise another protocol's greeting reads as a length.
  return protocol;
}

HiveDialer DialerFor(const JdbcUrl& url) {
  auto trust = url.tls ? tls::Trust::FromFile(url.trust_store, url.trust_store_password) : nullptr;
  return url.http ? HttpDialer(url, std::move(trust)) : BinaryDialer(url, std::move(trust));
}

// A hook that gives up after `patience`.
WaitHook Deadline(Duration patience) {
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
  Connection(const Endpoint& endpoint, const HiveDialer& dial, WaitHook on_wait)
      : name_(endpoint.ToString()),
        transport_(std::make_shared<LinkTransport>(dial(endpoint), std::move(on_wait))),
        stub_(ProtocolOver(transport_)) {}

  [[nodiscard]] bool open() const { return transport_->isOpen(); }
  void set_on_wait(WaitHook on_wait) { transport_->set_on_wait(std::move(on_wait)); }

  template <typename Request, typename Reply>
  Reply Call(void (Stub::*send)(const Request&), void (Stub::*receive)(Reply&),
             const Request& request) {
    if (!open()) throw Lost("It was closed earlier");
    Reply reply;
    try {
      (stub_.*send)(request);
      (stub_.*receive)(reply);
    } catch (...) {
      Abandon();
    }
    Check(reply.status);
    return reply;
  }

 private:
  // A call that ends half way leaves the stream out of step, so the link goes with it.
  [[noreturn]] void Abandon() {
    transport_->close();
    try {
      throw;
    } catch (const thrift::TException& error) {
      throw Lost(fmt::format("The reply is not a HiveServer2's: {}", error.what()));
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::kCancelled || error.kind() == ErrorKind::kDenied) throw;
      throw Lost(error.what());
    }
  }

  [[nodiscard]] Error Lost(std::string_view why) const {
    return {ErrorKind::kUnavailable, fmt::format("Lost the connection to {}. {}", name_, why)};
  }

  std::string name_;
  std::shared_ptr<LinkTransport> transport_;
  Stub stub_;
};

HiveClient::HiveClient(JdbcUrl url, const WaitHook& on_wait)
    : url_(std::move(url)), dial_(DialerFor(url_)) {
  std::string failures;
  for (const Endpoint& endpoint : url_.endpoints) {
    try {
      connection_ = std::make_unique<Connection>(endpoint, dial_, on_wait);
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
  if (!url_.user.empty()) request.__set_user(url_.user);
  if (url_.sign_in == JdbcUrl::SignIn::kNoSasl && !url_.password.empty()) {
    request.__set_password(url_.password);
  }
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
  Connection(endpoint_, dial_, Deadline(kFarewellPatience))
      .Call(&Stub::send_CancelOperation, &Stub::recv_CancelOperation, About(operation));
}

}  // namespace foxtail::protocols
