#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/session_settings.h"

// What a call's headers say.
namespace foxtail::frontends::flight_sql {

// Starts the tokens that name a client, which tells them from a JWT.
inline constexpr std::string_view kTokenPrefix = "foxtail.";
// The name that Arrow's own servers use.
inline constexpr std::string_view kCookieName = "arrow_flight_session_id";

// Each is empty if the call has none.
struct Credentials {
  std::string token;          // One of ours, from either header.
  std::string authorization;  // Anything else in that header. OAuth clients send both.
};

[[nodiscard]] Credentials CredentialsAmong(const std::vector<std::string>& authorizations,
                                           const std::vector<std::string>& cookies);

// What a client asks of its session.
struct Wishes {
  std::string catalog;
  std::string database;
  gateway::ClientSettings settings;
};

// Leaves out the headers of gRPC and of proxies.
[[nodiscard]] Wishes WishesAmong(const std::map<std::string, std::string>& headers);

}  // namespace foxtail::frontends::flight_sql
