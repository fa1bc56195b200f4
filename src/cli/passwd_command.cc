#include "cli/passwd_command.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "base/error.h"
#include "base/files.h"
#include "cli/all_settings.h"
#include "cli/home.h"
#include "security/passwords/hashes.h"
#include "security/passwords/lines.h"
#include "security/passwords/settings.h"

namespace foxtail::cli {
namespace {

namespace fs = std::filesystem;
namespace passwords = security::passwords;

// Enough to tell that a password is too long.
constexpr int kMaxTypedBytes = 2 * passwords::kMaxPasswordBytes;

fs::path FileOf(const PasswdOptions& options) {
  if (!options.file.empty()) return options.file;
  const Home home(options.home);
  const SettingRegistry registry = AllSettings();
  Configuration configuration(registry);
  home.LoadSettings({}, configuration);
  CreatePrivateFolder(home.root());
  CreatePrivateFolder(home.root() / "conf");
  return home.root() / "conf" / passwords::kFile.Get(configuration.gateway());
}

// OpenSSL hides what is typed, and puts the terminal right after a signal.
std::string Prompt(const std::string& prompt) {
  std::array<char, kMaxTypedBytes + 1> typed{};
  if (EVP_read_pw_string(typed.data(), kMaxTypedBytes, prompt.c_str(), 0) != 0) {
    throw Error(ErrorKind::kCancelled, "No password was read; nothing has changed");
  }
  return typed.data();
}

std::string ReadPassword(const std::string& user) {
  if (isatty(STDIN_FILENO) != 0) {
    std::string password = Prompt(fmt::format("New password for {}: ", user));
    if (Prompt("Again: ") != password) {
      throw Error(ErrorKind::kInvalidInput, "The passwords differ; nothing has changed");
    }
    return password;
  }
  std::string line;
  for (int c = 0; line.size() < kMaxTypedBytes && (c = std::getchar()) != EOF && c != '\n';) {
    line += static_cast<char>(c);
  }
  if (line.ends_with('\r')) line.pop_back();
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  return line;
}

// The file keeps its owner, so that a gateway can still read what root has edited.
void ReplacePrivately(const fs::path& file, std::string_view content) {
  const std::string action = "Cannot write " + file.string();
  std::string draft = file.string() + ".XXXXXX";
  const FileDescriptor output(mkostemp(draft.data(), O_CLOEXEC));
  if (!output) throw Error::FromErrno(action);
  try {
    WriteAll(output, content, file);
    struct stat old{};
    const bool is_anothers = stat(file.c_str(), &old) == 0 && old.st_uid != geteuid();
    if ((is_anothers && fchown(output.get(), old.st_uid, old.st_gid) != 0) ||
        fsync(output.get()) != 0 || rename(draft.c_str(), file.c_str()) != 0) {
      throw Error::FromErrno(action);
    }
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

void RunPasswd(const PasswdOptions& options) {
  passwords::CheckName(options.user);
  const fs::path file = fs::weakly_canonical(fs::absolute(FileOf(options)));
  std::optional<std::string> hash;
  if (!options.remove) hash = passwords::Hash(ReadPassword(options.user));

  // Writers take turns by the folder, since the file itself is replaced.
  const std::string action = "Cannot write in " + file.parent_path().string();
  const FileDescriptor folder(open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder || flock(folder.get(), LOCK_EX) != 0) throw Error::FromErrno(action);
  const std::string before = fs::exists(file) ? ReadFile(file, passwords::kMaxFileBytes) : "";
  const std::string after = passwords::WithAccount(before, options.user, hash);
  if (after.size() > passwords::kMaxFileBytes) {
    throw Error(ErrorKind::kLimitExceeded, fmt::format("{} would be larger than {} bytes",
                                                       file.string(), passwords::kMaxFileBytes));
  }
  ReplacePrivately(file, after);
  if (fsync(folder.get()) != 0) throw Error::FromErrno(action);

  fmt::print("{} {} {} {}\n", hash ? "Set the password of" : "Removed", options.user,
             hash ? "in" : "from", file.string());
  const passwords::Accounts accounts = passwords::ParseAccounts(after);
  for (const std::string& fault : accounts.faults) {
    fmt::print(stderr, "Warning: {}, {}\n", file.string(), fault);
  }
}

}  // namespace foxtail::cli
