#pragma once

#include <string>

namespace foxtail::cli {

struct PasswdOptions {
  std::string user;
  std::string home;
  std::string file;  // Empty for the one that the home's settings name.
  bool remove = false;
};

// `foxtail passwd`: sets or removes a user's line in the password file. Throws Error.
void RunPasswd(const PasswdOptions& options);

}  // namespace foxtail::cli
