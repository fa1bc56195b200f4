#include "frontends/flight_sql/visit.h"

#include <fmt/format.h>

#include <utility>

#include "base/signing.h"
#include "frontends/sign_in.h"

namespace foxtail::frontends::flight_sql {

Visit::Visit(const Surroundings& surroundings, ClientTable& clients,
             security::Authenticator& authenticator, protocols::GrpcServerCall& call,
             bool handshake)
    : surroundings_(surroundings),
      clients_(clients),
      call_(call),
      wishes_(WishesAmong(call.headers())) {
  const Credentials credentials =
      CredentialsAmong(call.HeaderValues("authorization"), call.HeaderValues("cookie"));
  if (handshake || credentials.token.empty()) {
    SignIn(authenticator, credentials.authorization, handshake);
  } else {
    Resume(authenticator, credentials);
  }
}

Visit::~Visit() {
  if (client_) client_->Leave();
  if (!owner_) return;
  owner_->Leave();
  ClientTable::EndIfUnreachable(*owner_);
}

void Visit::SignIn(security::Authenticator& authenticator, const std::string& header,
                   bool handshake) {
  const security::Origin origin{kFrontend, call_.peer_address(), !handshake};
  const SignedIn signed_in = SignInByHeader(authenticator, origin, header);
  login_ = signed_in.login;
  client_ = clients_.Add(login_, origin.address, wishes_);
  if (signed_in.scheme == "bearer") client_->set_expiring_credentials(header);
  // ADBC keeps no cookies by default, but takes a new bearer token from any reply.
  call_.AddHeader("authorization", "Bearer " + client_->token());
  call_.AddHeader("set-cookie", fmt::format("{}={}", kCookieName, client_->token()));
  if (!signed_in.reply.empty()) call_.AddHeader("www-authenticate", signed_in.reply);
  client_->Enter(call_.peer(), handshake);
}

void Visit::Resume(security::Authenticator& authenticator, const Credentials& credentials) {
  const security::Origin origin{kFrontend, call_.peer_address(), true};
  ClientPtr client = clients_.Find(Client::IdIn(credentials.token));
  if (client && !SecretsEqual(client->token(), credentials.token)) client.reset();

  if (!credentials.authorization.empty()) {
    const SignedIn signed_in = SignInByHeader(authenticator, origin, credentials.authorization);
    login_ = signed_in.login;
    if (!client || client->login() != login_) return;
    if (signed_in.scheme == "bearer") client->set_expiring_credentials(credentials.authorization);
  } else if (!authenticator.required()) {
    if (!client) return;
  } else if (!client || client->address() != origin.address) {
    authenticator.Refuse(origin, "SESSION",
                         "the session's token is unknown, expired or from another address");
  } else if (const std::string header = client->expiring_credentials(); !header.empty()) {
    // Our token must not outlive the one that it was given for.
    std::ignore = SignInByHeader(authenticator, origin, header);
  }
  login_ = client->login();
  client_ = std::move(client);
  client_->Enter(call_.peer(), true);
}

Client& Visit::client() const {
  if (!client_) throw UnknownHandle("session");
  return *client_;
}

Client& Visit::OwnerOf(const std::string& handle, std::string_view what) {
  client().CheckNotEnded();
  ClientPtr owner = clients_.Find(Holdings::OwnerOf(handle));
  if (!owner || owner->login() != login_) throw UnknownHandle(what);
  if (owner == client_) return *client_;
  owner_ = std::move(owner);
  owner_->Enter(call_.peer(), false);
  return *owner_;
}

gateway::SessionPtr Visit::Session(Client& owner) const {
  return clients_.SessionOf(owner, wishes_);
}

gateway::StatementRequest Visit::Request(const Client& owner, std::string sql) const {
  return {.sql = std::move(sql), .overlay = owner.OverlayFor(wishes_)};
}

void Visit::CloseSession() {
  client().End("its client closed it");
  call_.AddHeader("set-cookie", fmt::format("{}=; Max-Age=0", kCookieName));
}

}  // namespace foxtail::frontends::flight_sql
