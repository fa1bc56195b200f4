#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engines/engine.h"

// Whether a statement would do the same in a fresh session of another engine.
namespace foxtail::gateway::big_queries {

enum class Mobility : std::uint8_t {
  kFixed,  // It changes or describes its session, or is of a kind that is not known here.
  kRead,
  kWrite,
};

// As far as its text tells.
[[nodiscard]] Mobility MobilityOf(std::string_view sql);

// What keeps it in its session, as in "it depends on ...", or nothing. In doubt it stays: any word
// or string of it that is a temporary name counts.
[[nodiscard]] std::string DependencyOf(const engines::Statement& statement,
                                       const engines::SessionState& state);

}  // namespace foxtail::gateway::big_queries
