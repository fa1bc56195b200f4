#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/sockets.h"

namespace foxtail::protocols {

// jdbc:hive2://HOST[:PORT][,HOST[:PORT]...][/DATABASE][;KEY=VALUE...][?SETTINGS][#VARIABLES]
struct JdbcUrl {
  std::vector<Endpoint> endpoints;  // At least one; to be tried in order.
  std::string user;
  std::string password;
  bool sasl = true;
  // The database, settings and variables, under the keys that OpenSession takes.
  std::map<std::string, std::string> configuration;

  // Throws Error if `url` is malformed or asks for what HiveClient lacks, such as TLS: connecting
  // without it would be unsafe. Messages quote no value, since that may be a password.
  static JdbcUrl Parse(std::string_view url);
};

}  // namespace foxtail::protocols
