#include "engines/placement.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "engines/settings.h"

namespace foxtail::engines {

std::string EngineKey::ToString() const {
  return fmt::format("{}/{}/{}{}{}", type, share_level, owner, owner.empty() ? "" : "/", subdomain);
}

EngineKey EngineKey::Parse(std::string_view name) {
  std::vector<std::string> parts = SplitList(name, '/');
  if (parts.size() >= 2 && StartsWithIgnoreCase(parts[1], "SERVER")) {
    parts[1] = "SERVER";
    parts.insert(parts.begin() + 2, "");
  }
  if (parts.size() == 3) parts.emplace_back("default");
  if (parts.size() != 4) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("'{}' is not an engine's name, such as SPARK_SQL/USER/alice, "
                            "SPARK_SQL/GROUP/staff/etl or SPARK_SQL/SERVER",
                            Printable(name)));
  }
  const Settings settings{
      {kEngineType.key(), parts[0]}, {kShareLevel.key(), parts[1]}, {kSubdomain.key(), parts[3]}};
  return {.type = kEngineType.Get(settings),
          .share_level = kShareLevel.Get(settings),
          .owner = parts[2],
          .subdomain = kSubdomain.Get(settings)};
}

std::vector<EngineKey> CandidateKeys(const std::string& user, const Settings& settings,
                                     const std::vector<std::string>& groups) {
  EngineKey key{.type = kEngineType.Get(settings),
                .share_level = kShareLevel.Get(settings),
                .owner = user,
                .subdomain = kSubdomain.Get(settings)};
  if (key.share_level.starts_with("SERVER")) {
    key.share_level = "SERVER";
    key.owner.clear();
  } else if (key.share_level == "GROUP") {
    // Without a group, a user must not land on the engine of a group with the same name.
    key.owner = groups.empty() ? user : groups.front();
    if (groups.empty()) key.share_level = "USER";
  }

  const std::int64_t pool_size =
      std::min(kPoolSize.Get(settings), kPoolSizeThreshold.Get(settings));
  if (pool_size <= 0 || !key.subdomain.empty() || key.exclusive()) {
    if (key.subdomain.empty()) key.subdomain = "default";
    return {key};
  }
  std::vector<EngineKey> members;
  for (std::int64_t i = 0; i < pool_size; ++i) {
    key.subdomain = fmt::format("{}-{}", kPoolName.Get(settings), i);
    members.push_back(key);
  }
  return members;
}

}  // namespace foxtail::engines
