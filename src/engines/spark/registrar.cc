#include "engines/spark/registrar.h"

#include <nlohmann/json.hpp>

#include "base/uuid.h"

namespace foxtail::engines::spark {

using protocols::GrpcCode;

Registrar::Ticket::Ticket(Registrar& registrar, std::optional<Duration> orphan_time)
    : registrar_(registrar), token_(Uuid::Random().ToString()), orphan_time_(orphan_time) {
  const std::scoped_lock lock(registrar_.mutex_);
  registrar_.tickets_.emplace(token_, this);
}

Registrar::Ticket::~Ticket() {
  const std::scoped_lock lock(registrar_.mutex_);
  registrar_.tickets_.erase(token_);
}

std::optional<std::string> Registrar::Ticket::Await(Duration patience) {
  std::unique_lock lock(registrar_.mutex_);
  registrar_.registered_.wait_for(lock, patience, [this] { return registration_.has_value(); });
  return registration_;
}

Registrar::Registrar(const std::string& host, bool encrypted)
    : own_(encrypted ? tls::KeyPair::SelfSigned(kServerName) : tls::KeyPair()),
      server_(
          {host, 0}, {.message_bytes = 8192, .calls = 256},
          [this](protocols::GrpcServerCall& call) { return Serve(call); },
          encrypted ? tls::Identity::FromPem(own_) : nullptr) {}

protocols::GrpcStatus Registrar::Serve(protocols::GrpcServerCall& call) {
  const bool identifying = call.method() == "/foxtail.Gateway/Identity" && !certificate().empty();
  if (!identifying && call.method() != "/foxtail.Gateway/Register") {
    return {.code = GrpcCode::kUnimplemented};
  }
  const std::string message = call.Read().value_or("");
  const std::optional<std::string> reply = identifying ? Identify(message) : Register(message);
  if (!reply) {
    return {.code = GrpcCode::kPermissionDenied,
            .message = "No launch waits for this engine: it has timed out or been cancelled"};
  }
  call.Write(*reply);
  return {};
}

std::optional<std::string> Registrar::Identify(const std::string& message) {
  const std::string token = nlohmann::json::parse(message).at("token");
  const std::scoped_lock lock(mutex_);
  const auto ticket = tickets_.find(token);
  if (ticket == tickets_.end()) return std::nullopt;
  const tls::KeyPair pair = tls::KeyPair::SelfSigned(kServerName);
  ticket->second->certificate_ = pair.chain;
  return nlohmann::json{{"certificate", pair.chain}, {"key", pair.key}}.dump();
}

std::optional<std::string> Registrar::Register(const std::string& message) {
  auto registration = nlohmann::json::parse(message);
  const std::string token = registration.at("token");
  const std::scoped_lock lock(mutex_);
  const auto found = tickets_.extract(token);
  if (!found) return std::nullopt;
  Ticket& ticket = *found.mapped();
  if (certificate().empty()) {
    ticket.registration_ = message;
  } else {
    if (ticket.certificate_.empty()) return std::nullopt;
    registration["certificate"] = ticket.certificate_;
    ticket.registration_ = registration.dump();
  }
  registered_.notify_all();
  return nlohmann::json{{"orphan_millis", ticket.orphan_time_.value_or(Duration(-1)).count()}}
      .dump();
}

}  // namespace foxtail::engines::spark
