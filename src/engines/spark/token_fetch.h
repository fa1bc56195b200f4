#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <stop_token>
#include <string>

#include "engines/spark/installation.h"

namespace foxtail::engines::spark {

struct FetchedTokens {
  std::string file;     // In Hadoop's format. Empty if Hadoop has no Kerberos, or on failure.
  std::string failure;  // Empty if there was none.
};

// Gets Hadoop's delegation tokens for `users`, where an empty name is the gateway itself. Only
// Hadoop's own client can, so this starts a JVM, which signs in afresh with the gateway's keytab.
// Nothing that a client has set reaches it. Blocks for seconds. Throws Error if it has no answer at
// all.
[[nodiscard]] std::map<std::string, FetchedTokens> FetchTokens(const std::set<std::string>& users,
                                                               const Settings& settings,
                                                               const std::filesystem::path& conf,
                                                               const std::stop_token& stop);

}  // namespace foxtail::engines::spark
