#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/sockets.h"
#include "security/kerberos/initiator.h"

namespace foxtail::protocols {

// jdbc:hive2://HOST[:PORT][,HOST[:PORT]...][/DATABASE][;KEY=VALUE...][?SETTINGS][#VARIABLES]
struct JdbcUrl {
  enum class SignIn { kPassword, kNoSasl, kKerberos, kToken };

  std::vector<Endpoint> endpoints;  // At least one; to be tried in order.
  // The database, settings and variables, under the keys that OpenSession takes.
  std::map<std::string, std::string> configuration;

  SignIn sign_in = SignIn::kPassword;
  std::string user;
  std::string password;
  std::string token;
  std::string server_principal;
  security::kerberos::Login login;
  security::kerberos::QopSet qop;

  bool tls = false;
  std::string trust_store;  // Empty for the system's.
  std::string trust_store_password;

  bool http = false;
  std::string http_path = "cliservice";
  std::string cookie_name = "hive.server2.auth";  // Empty to use no cookies.

  // Throws Error if `url` is malformed, or asks for a protection that it would not get. Messages
  // quote no value, since that may be a password.
  static JdbcUrl Parse(std::string_view url);
};

}  // namespace foxtail::protocols
