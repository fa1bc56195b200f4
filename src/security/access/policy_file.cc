#include "security/access/policy_file.h"

#include <sys/stat.h>

#include <chrono>
#include <mutex>
#include <optional>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "security/access/policy.h"
#include "security/access/settings.h"

namespace foxtail::security::access {
namespace {

namespace fs = std::filesystem;

using Stamp = std::tuple<ino_t, off_t, time_t>;

// None if the file is missing, or so new that a further write could leave its times as they are.
std::optional<Stamp> SettledStamp(const fs::path& file) {
  constexpr time_t kSettlingSeconds = 3;
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return std::nullopt;
  const time_t now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  if (now - status.st_ctime < kSettlingSeconds) return std::nullopt;
  return Stamp(status.st_ino, status.st_size, status.st_ctime);
}

class WatchedFile final : public PolicyFile {
 public:
  WatchedFile(fs::path file, OnReload on_reload)
      : file_(std::move(file)),
        on_reload_(std::move(on_reload)),
        bytes_(ReadFile(file_, kMaxPolicyBytes)),
        policy_(std::make_shared<Policy>(Policy::Parse(file_.string(), bytes_))) {}

  std::string RulesFor(const std::string& user, const std::vector<std::string>& groups) override {
    const std::optional<Rules> rules = Current()->For(user, groups);
    return rules ? rules->ToJson() : "";
  }

 private:
  std::shared_ptr<const Policy> Current() {
    const std::optional<Stamp> stamp = SettledStamp(file_);
    const std::scoped_lock lock(mutex_);
    if (stamp && stamp == stamp_) return policy_;
    try {
      std::string bytes = ReadFile(file_, kMaxPolicyBytes);
      stamp_ = stamp;
      if (bytes == bytes_) return policy_;
      bytes_ = std::move(bytes);
      policy_ = std::make_shared<Policy>(Policy::Parse(file_.string(), bytes_));
      complaint_.clear();
      LogInfo("Read {} access rules from {}", policy_->rules.size(), file_.string());
      if (on_reload_) on_reload_(file_, nullptr);
    } catch (const Error& error) {
      if (std::exchange(complaint_, error.what()) != error.what()) {
        LogError("The access rules stay as they were: {}", complaint_);
        if (on_reload_) on_reload_(file_, &error);
      }
    }
    return policy_;
  }

  const fs::path file_;
  const OnReload on_reload_;
  std::mutex mutex_;
  std::optional<Stamp> stamp_;  // Of `bytes_`.
  std::string bytes_;           // The last that were read, good or bad.
  std::shared_ptr<const Policy> policy_;
  std::string complaint_;  // The last that was logged.
};

}  // namespace

std::unique_ptr<PolicyFile> OpenPolicyFile(const Settings& settings, const fs::path& conf,
                                           OnReload on_reload) {
  const std::string name = kPolicyFile.Get(settings);
  if (name.empty()) return nullptr;
  return std::make_unique<WatchedFile>(conf / name, std::move(on_reload));
}

}  // namespace foxtail::security::access
