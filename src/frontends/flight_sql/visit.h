#pragma once

#include <stop_token>
#include <string>

#include "frontends/flight_sql/client_table.h"
#include "protocols/grpc_call.h"
#include "security/authenticator.h"

namespace foxtail::frontends::flight_sql {

// One call, from a user who has signed in: the guard of all that it may use. For one thread.
class Visit {
 public:
  // Finds the client by the call's token. A handshake, or a call without one, signs a new client in
  // and is sent its token. Throws as the Authenticator does. The references must outlive this.
  Visit(const Surroundings& surroundings, ClientTable& clients,
        security::Authenticator& authenticator, protocols::GrpcServerCall& call, bool handshake);
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

  [[nodiscard]] const Surroundings& surroundings() const { return surroundings_; }
  [[nodiscard]] gateway::Gateway& gateway() const { return surroundings_.gateway; }
  [[nodiscard]] std::stop_token stop_token() const { return call_.stop_token(); }
  [[nodiscard]] const std::string& login() const { return login_; }

  // The client that the token names. Throws Error if that is another user's, or is long gone.
  [[nodiscard]] Client& client() const;
  // The client that was given a handle, which may be another of the same user's. Throws Error
  // otherwise, naming `what` the handle is for. Called once at most.
  [[nodiscard]] Client& OwnerOf(const std::string& handle, std::string_view what);

  // `owner` is one of those two.
  [[nodiscard]] gateway::SessionPtr Session(Client& owner) const;
  // With the settings in the call's headers. It comes after Session().
  [[nodiscard]] gateway::StatementRequest Request(const Client& owner, std::string sql) const;

  void CloseSession();

 private:
  void SignIn(security::Authenticator& authenticator, const std::string& header, bool handshake);
  void Resume(security::Authenticator& authenticator, const Credentials& credentials);

  const Surroundings& surroundings_;
  ClientTable& clients_;
  protocols::GrpcServerCall& call_;
  const Wishes wishes_;
  std::string login_;
  ClientPtr client_;  // Null if the token is not good for login_.
  ClientPtr owner_;   // Null unless a handle has led to another client.
};

}  // namespace foxtail::frontends::flight_sql
