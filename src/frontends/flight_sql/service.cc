#include "frontends/flight_sql/service.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "base/log.h"
#include "frontends/flight_sql/commands.h"
#include "frontends/flight_sql/statuses.h"
#include "frontends/flight_sql/upload.h"

namespace foxtail::frontends::flight_sql {
namespace {

using protocols::GrpcServerCall;

constexpr std::string_view kService = "/arrow.flight.protocol.FlightService/";

// Arrow's base class wants one to pass on to the commands, which have the Visit instead.
class Context final : public flight::ServerCallContext {
 public:
  explicit Context(GrpcServerCall& call) : call_(call) {}

  [[nodiscard]] const std::string& peer_identity() const override { return nothing_; }
  [[nodiscard]] const std::string& peer() const override { return nothing_; }
  void AddHeader(const std::string& key, const std::string& value) const override {
    call_.AddHeader(key, value);
  }
  void AddTrailer(const std::string& key, const std::string& value) const override {
    call_.AddTrailer(key, value);
  }
  [[nodiscard]] flight::ServerMiddleware* GetMiddleware(const std::string&) const override {
    return nullptr;
  }
  [[nodiscard]] bool is_cancelled() const override { return call_.stop_token().stop_requested(); }
  [[nodiscard]] const flight::CallHeaders& incoming_headers() const override { return headers_; }

 private:
  GrpcServerCall& call_;
  const std::string nothing_;
  const flight::CallHeaders headers_;
};

class PutResults final : public flight::FlightMetadataWriter {
 public:
  explicit PutResults(GrpcServerCall& call) : call_(call) {}

  arrow::Status WriteMetadata(const arrow::Buffer& app_metadata) override {
    call_.Write(EncodePutResult(std::string_view(app_metadata)));
    return arrow::Status::OK();
  }

 private:
  GrpcServerCall& call_;
};

Error Dropped() { return {ErrorKind::kCancelled, "The client has dropped the call"}; }

// Flight's methods, between the wire and the commands.
class Methods {
 public:
  Methods(GrpcServerCall& call, Visit& visit)
      : call_(call), visit_(visit), context_(call), commands_(visit) {}

  void Serve(std::string_view name) {
    static const std::map<std::string_view, void (Methods::*)()> methods = {
        {"Handshake", &Methods::Handshake},
        {"GetFlightInfo", &Methods::GetFlightInfo},
        {"PollFlightInfo", &Methods::PollFlightInfo},
        {"GetSchema", &Methods::GetSchema},
        {"DoGet", &Methods::DoGet},
        {"DoPut", &Methods::DoPut},
        {"DoAction", &Methods::DoAction},
        {"ListActions", &Methods::ListActions}};
    const auto found = methods.find(name);
    if (found == methods.end()) {
      throw Error(ErrorKind::kUnsupported,
                  fmt::format("This port serves Flight SQL, which has no {}", Printable(name)));
    }
    (this->*found->second)();
  }

 private:
  // The headers have done it all, but some clients fail if the call ends before their requests do.
  void Handshake() {
    if (Read()) call_.Write("");
    std::ignore = Read();
  }

  void GetFlightInfo() {
    std::unique_ptr<flight::FlightInfo> info;
    CheckRequest(commands_.GetFlightInfo(context_, Request<flight::FlightDescriptor>(), &info));
    call_.WriteLast(Unwrap(info->SerializeToString()));
  }

  void PollFlightInfo() {
    std::unique_ptr<flight::PollInfo> info;
    CheckRequest(commands_.PollFlightInfo(context_, Request<flight::FlightDescriptor>(), &info));
    call_.WriteLast(Unwrap(info->SerializeToString()));
  }

  void GetSchema() {
    std::unique_ptr<flight::SchemaResult> schema;
    CheckRequest(commands_.GetSchema(context_, Request<flight::FlightDescriptor>(), &schema));
    call_.WriteLast(Unwrap(schema->SerializeToString()));
  }

  void DoGet() {
    std::unique_ptr<flight::FlightDataStream> stream;
    CheckRequest(commands_.DoGet(context_, Request<flight::Ticket>(), &stream));
    for (flight::FlightPayload payload = Unwrap(stream->GetSchemaPayload());
         payload.ipc_message.metadata; payload = Unwrap(stream->Next())) {
      Check(payload.Validate());
      if (!call_.WritePieces(EncodeFlightData(payload.ipc_message))) throw Dropped();
    }
  }

  void DoPut() {
    auto upload = std::make_unique<Upload>([this] { return Read(); },
                                           visit_.surroundings().max_message_bytes);
    CheckRequest(commands_.DoPut(context_, std::move(upload), std::make_unique<PutResults>(call_)));
  }

  void DoAction() {
    std::unique_ptr<flight::ResultStream> results;
    CheckRequest(commands_.DoAction(context_, Request<flight::Action>(), &results));
    while (const auto result = Unwrap(results->Next())) {
      call_.Write(Unwrap(result->SerializeToString()));
    }
  }

  void ListActions() {
    using flight::ActionType;
    for (const ActionType& action :
         {commands_.kCreatePreparedStatementActionType, commands_.kClosePreparedStatementActionType,
          ActionType::kCancelFlightInfo, commands_.kCancelQueryActionType,
          ActionType::kSetSessionOptions, ActionType::kGetSessionOptions,
          ActionType::kCloseSession}) {
      call_.Write(Unwrap(action.SerializeToString()));
    }
  }

  std::optional<std::string> Read() {
    std::optional<std::string> message = call_.Read();
    if (call_.stop_token().stop_requested()) throw Dropped();
    return message;
  }

  template <typename Message>
  Message Request() {
    const std::optional<std::string> message = Read();
    if (!message) throw Error(ErrorKind::kInvalidInput, "The call has no request");
    return UnwrapRequest(Message::Deserialize(*message));
  }

  GrpcServerCall& call_;
  Visit& visit_;
  Context context_;
  Commands commands_;
};

}  // namespace

protocols::GrpcStatus ServeCall(GrpcServerCall& call, const Surroundings& surroundings,
                                ClientTable& clients, security::Authenticator& authenticator) {
  std::string method = call.method();
  if (method.starts_with(kService)) method.erase(0, kService.size());
  std::string login;
  try {
    Visit visit(surroundings, clients, authenticator, call, method == "Handshake");
    login = visit.login();
    Methods(call, visit).Serve(method);
    return {};
  } catch (const std::exception& thrown) {
    const Error error = Error::From(thrown);
    if (error.kind() == ErrorKind::kInvalidHandle) {
      const security::AuditEvent event{.kind = "request",
                                       .frontend = kFrontend,
                                       .address = call.peer_address(),
                                       .login = login,
                                       .text = method};
      surroundings.gateway.authority().audit().Record(event.EndedBy(error));
    }
    if (error.kind() == ErrorKind::kInternal) {
      LogError("{} failed: {}", Printable(method), Printable(error.what(), 1000));
    }
    // A user's SQL can raise any state, and gRPC takes only printable ASCII.
    const std::string& state = error.sql_state();
    if (state.size() == 5 &&
        std::ranges::all_of(state, [](unsigned char c) { return std::isalnum(c) != 0; })) {
      call.AddTrailer(kSqlStateTrailer, state);
    }
    return StatusOf(thrown);
  }
}

}  // namespace foxtail::frontends::flight_sql
