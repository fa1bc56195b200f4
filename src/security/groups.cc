#include "security/groups.h"

#include <grp.h>
#include <pwd.h>

#include <optional>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "security/settings.h"

namespace foxtail::security {
namespace {

std::vector<std::string> SystemGroups(const std::string& user) {
  constexpr int kMaxGroups = 65'536;  // Linux's own limit.
  // A group's entry lists its members, which in a directory may be many.
  std::vector<char> buffer(std::size_t{1} << 20);
  passwd account{};
  passwd* found_account = nullptr;
  getpwnam_r(user.c_str(), &account, buffer.data(), buffer.size(), &found_account);
  if (found_account == nullptr) return {};
  int count = kMaxGroups;
  std::vector<gid_t> ids(kMaxGroups);
  getgrouplist(user.c_str(), account.pw_gid, ids.data(), &count);
  ids.resize(std::min(count, kMaxGroups));
  std::erase(ids, account.pw_gid);
  ids.insert(ids.begin(), account.pw_gid);

  std::vector<std::string> names;
  for (const gid_t id : ids) {
    group entry{};
    group* found = nullptr;
    getgrgid_r(id, &entry, buffer.data(), buffer.size(), &found);
    names.push_back(found == nullptr ? std::to_string(id) : entry.gr_name);
  }
  return names;
}

}  // namespace

Groups::Groups(const Settings& settings, const Clock& clock, std::unique_ptr<GroupSource> directory)
    : clock_(clock), memory_(kGroupMemory.Get(settings)), directory_(std::move(directory)) {
  for (const std::string& entry : SplitList(kGroupMapping.Get(settings), ';')) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string::npos || entry.rfind('=') != equals) {
      throw Error(ErrorKind::kInvalidInput,
                  fmt::format("{}: expected USER=GROUP,GROUP between semicolons, not '{}'",
                              kGroupMapping.key(), Printable(entry)));
    }
    listed_.emplace(Trim(entry.substr(0, equals)), SplitList(entry.substr(equals + 1), ','));
  }
}

std::vector<std::string> Groups::Of(const std::string& user) {
  if (const auto listed = listed_.find(user); listed != listed_.end()) return listed->second;
  std::optional<std::vector<std::string>> groups;
  {
    const std::scoped_lock lock(mutex_);
    if (Seen* seen = seen_.Find(user)) {
      if (clock_.Now() - seen->asked < memory_) return seen->groups;
      groups = seen->groups;
      seen->asked = clock_.Now();  // Only this caller waits for the directory.
    }
  }
  try {
    groups = directory_ ? directory_->GroupsOf(user) : std::vector<std::string>();
    if (groups->empty()) groups = SystemGroups(user);
  } catch (const Error& error) {
    if (!groups) throw;
    LogWarning("{} keeps the groups last seen: {}", Printable(user), error.what());
  }
  const std::scoped_lock lock(mutex_);
  seen_[user] = {*groups, clock_.Now()};
  return std::move(*groups);
}

}  // namespace foxtail::security
