#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/settings/setting.h"

namespace foxtail::engines {

// Sessions with equal keys may share an engine.
struct EngineKey {
  std::string type;
  std::string share_level;
  std::string owner;  // A user or a group; empty at the SERVER level.
  std::string subdomain;

  [[nodiscard]] bool exclusive() const { return share_level == "CONNECTION"; }
  [[nodiscard]] bool personal() const { return share_level == "USER" || exclusive(); }
  // Such as "DUCKDB/USER/alice/default".
  [[nodiscard]] std::string ToString() const;

  // Reads ToString()'s form, in which the subdomain may be left out. Throws Error.
  static EngineKey Parse(std::string_view name);

  auto operator<=>(const EngineKey&) const = default;
};

// The keys that would serve a session: one, or the members of a pool. `groups` are the user's; they
// matter only at the GROUP level, where the first counts.
[[nodiscard]] std::vector<EngineKey> CandidateKeys(const std::string& user,
                                                   const Settings& settings,
                                                   const std::vector<std::string>& groups = {});

}  // namespace foxtail::engines
