#pragma once

#include <string>
#include <vector>

namespace foxtail::cli {

struct SqlOptions {
  std::string url = "jdbc:hive2://127.0.0.1:10009/";
  std::string user;                     // If empty: the URL's, then the operating system's.
  std::string password;                 // If empty: FOXTAIL_PASSWORD, then the URL's.
  std::vector<std::string> statements;  // Each may hold several. They run before `file`.
  std::string file;                     // A script; "-" is standard input.
  std::string format = "table";         // table, csv or json
  bool force = false;                   // Go on after a statement fails.
  bool quiet = false;                   // No row counts and no progress line.
};

// `foxtail sql`: runs the statements and the script, or else standard input, which is an
// interactive shell on a terminal. Reports failures on standard error and returns the exit status.
// It takes over SIGINT and SIGPIPE, so call it from the main thread, with neither blocked.
int RunSql(const SqlOptions& options);

}  // namespace foxtail::cli
