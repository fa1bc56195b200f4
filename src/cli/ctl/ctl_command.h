#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace foxtail::cli {

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The words and flags of kyuubi-ctl and kyuubi-admin.
struct CtlOptions {
  std::string verb;
  std::string object;
  std::string subject;  // An id or a name.

  // For every command.
  std::string host_url;
  std::string home;
  std::string ca_file;
  std::string auth_schema;
  std::string username;
  std::string password;
  std::string principal;
  std::string keytab;
  std::string spnego_host;
  std::string proxy_user;
  std::vector<std::string> settings;  // KEY=VALUE
  bool json = false;

  // The rest, by long name and as given. Each command refuses those that it has no use for.
  std::map<std::string, std::string> flags;

  [[nodiscard]] std::string Flag(const std::string& name, const std::string& otherwise = "") const {
    const auto found = flags.find(name);
    return found == flags.end() ? otherwise : found->second;
  }

  // `settings` as keys and values. Throws UsageError.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> Conf() const;
};

// For the help text.
[[nodiscard]] std::string CtlCommandList();

// `foxtail ctl`. Returns the exit status: 0; 1 for a failure, also of a job that it has followed;
// 2 for a malformed command; or 3 if no gateway could answer, so that the outcome is unknown.
[[nodiscard]] int RunCtl(const CtlOptions& options);

}  // namespace foxtail::cli
