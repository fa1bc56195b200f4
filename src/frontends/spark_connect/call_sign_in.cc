#include "frontends/spark_connect/call_sign_in.h"

#include <fmt/format.h>

#include "frontends/sign_in.h"
#include "frontends/spark_connect/client_session.h"

namespace foxtail::frontends::spark_connect {

std::string CallSignIn::LoginOf(const protocols::GrpcServerCall& call) {
  constexpr std::string_view kBearer = "Bearer ";
  if (!authenticator_.required()) return "";
  const security::Origin origin{kFrontend, call.peer_address(), true};
  const std::string header = call.headers()["authorization"];
  // Spark's clients can send nothing but a token, so one may be USER:PASSWORD.
  if (const std::size_t colon = header.find(':');
      header.starts_with(kBearer) && colon != std::string::npos) {
    return WithPassword(origin, header.substr(kBearer.size(), colon - kBearer.size()),
                        header.substr(colon + 1));
  }
  return SignInByHeader(authenticator_, origin, header).login;
}

std::string CallSignIn::WithPassword(const security::Origin& origin, const std::string& user,
                                     const std::string& password) {
  const std::string key = Sign(secret_, fmt::format("{} {}:{}", origin.address, user, password));
  {
    const std::scoped_lock lock(mutex_);
    const Refusal* last = refusals_.Find(key);
    if (last != nullptr && last->error && !clock_.Exceeded(last->at, kRefusalMemory)) {
      throw security::Unauthenticated(*last->error);
    }
  }
  try {
    return authenticator_.WithPassword(origin, user, password);
  } catch (const security::Unauthenticated& error) {
    const std::scoped_lock lock(mutex_);
    refusals_[key] = {error, clock_.Now()};
    throw;
  }
}

}  // namespace foxtail::frontends::spark_connect
