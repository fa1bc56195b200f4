#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "base/child_process.h"

namespace foxtail::cluster {

// An account of the operating system, other than this process's, for programs that run users' code.
// Using it takes root's rights, and util-linux's setpriv. Failures throw Error.
class Account {
 public:
  // Refuses root and this process's own.
  explicit Account(const std::string& name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] uid_t id() const { return user_; }

  // The same program as this account, with no privilege and no way to gain one.
  [[nodiscard]] Command Running(Command command) const;

  // Makes a file, or a folder and all in it, this account's alone, unless it owns that already.
  // Links are not followed.
  void Give(const std::filesystem::path& path) const;

  // Those of `files` that it can read.
  [[nodiscard]] std::vector<std::filesystem::path> Readable(
      const std::vector<std::filesystem::path>& files) const;

 private:
  std::string name_;
  uid_t user_ = 0;
  gid_t group_ = 0;
  std::string home_;
};

// Lets every account reach what is its own below `folder`, but not list it.
void OpenWayThrough(const std::filesystem::path& folder);

}  // namespace foxtail::cluster
