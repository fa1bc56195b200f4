#include "cluster/account.h"

#include <fmt/format.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace foxtail::cluster {
namespace {

namespace fs = std::filesystem;

fs::path Setpriv() {
  for (const char* program : {"/usr/bin/setpriv", "/bin/setpriv"}) {
    if (access(program, X_OK) == 0) return program;
  }
  throw Error(ErrorKind::kUnsupported, "Running as another account needs util-linux's setpriv");
}

}  // namespace

Account::Account(const std::string& name) : name_(name) {
  std::vector<char> buffer(std::size_t{64} << 10);
  passwd entry{};
  passwd* found = nullptr;
  getpwnam_r(name.c_str(), &entry, buffer.data(), buffer.size(), &found);
  if (found == nullptr) {
    throw Error(ErrorKind::kDenied,
                fmt::format("The gateway's machine has no account {}", Printable(name)));
  }
  if (entry.pw_uid == 0 || entry.pw_uid == geteuid()) {
    throw Error(ErrorKind::kDenied,
                fmt::format("The account {} has the gateway's rights", Printable(name)));
  }
  user_ = entry.pw_uid;
  group_ = entry.pw_gid;
  home_ = entry.pw_dir;
}

Command Account::Running(Command command) const {
  // A change of user would clear the signal that ends a job with its keeper.
  command.arguments.insert(command.arguments.begin(),
                           {fmt::format("--reuid={}", user_), fmt::format("--regid={}", group_),
                            "--init-groups", "--inh-caps=-all", "--ambient-caps=-all",
                            "--no-new-privs", "--pdeathsig=keep", "--", command.program});
  command.program = Setpriv();
  std::erase_if(command.environment, [](const std::string& variable) {
    return variable.starts_with("HOME=") || variable.starts_with("USER=");
  });
  command.environment.insert(command.environment.end(), {"HOME=" + home_, "USER=" + name_});
  return command;
}

void Account::Give(const fs::path& path) const {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || status.st_uid == user_) return;
  // The folder goes last, so that the account cannot change what is being walked.
  if (S_ISDIR(status.st_mode)) {
    for (const fs::path& entry : fs::directory_iterator(path)) Give(entry);
  }
  const std::string action = fmt::format("Cannot give {} to the account {}", path.string(), name_);
  const bool is_private =
      S_ISLNK(status.st_mode) || chmod(path.c_str(), status.st_mode & S_IRWXU) == 0;
  if (!is_private || lchown(path.c_str(), user_, group_) != 0) throw Error::FromErrno(action);
}

std::vector<fs::path> Account::Readable(const std::vector<fs::path>& files) const {
  constexpr Duration kPatience{30'000};
  const TemporaryFolder folder;
  Command probe{.program = "/bin/sh",
                .arguments = {"-c", R"(for f; do [ -r "$f" ] && echo y || echo n; done)", "sh"},
                .output_file = folder.path() / "verdicts"};
  probe.arguments.insert(probe.arguments.end(), files.begin(), files.end());
  const auto ending = ChildProcess(Running(probe)).AwaitExit(kPatience);
  const std::string output = ReadFile(probe.output_file, std::size_t{1} << 20);
  const std::vector<std::string> verdicts = SplitList(output, '\n');
  if (ending != "exited with status 0" || verdicts.size() != files.size()) {
    throw Error(ErrorKind::kSystem,
                fmt::format("Cannot run a program as {}, which takes root's rights: {}", name_,
                            Printable(Trim(output))));
  }
  std::vector<fs::path> readable;
  for (std::size_t at = 0; at < files.size(); ++at) {
    if (verdicts[at] == "y") readable.push_back(files[at]);
  }
  return readable;
}

void OpenWayThrough(const fs::path& folder) {
  fs::permissions(folder, fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add);
}

}  // namespace foxtail::cluster
