#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "engines/placement.h"

namespace foxtail::gateway::history {

// What the runs of a recurring statement have in common.
struct Fingerprint {
  static constexpr std::size_t kMaxStatementBytes = 4000;

  std::string id;  // 32 hexadecimal digits.
  std::string engine_type;
  std::string statement;  // The start of WithoutLiterals().

  // Those who share an engine share its fingerprints, so that one learns for all and nobody else
  // is affected. The database holds ids: a change to them makes it forget what is heavy.
  [[nodiscard]] static Fingerprint Of(std::string_view sql, const engines::EngineKey& engine);
};

// In lower case, evenly spaced and without comments. A literal becomes `?`, and so does a list of
// them; of rows that have then become the same, one is kept.
[[nodiscard]] std::string WithoutLiterals(std::string_view sql, bool double_quotes_are_strings);

}  // namespace foxtail::gateway::history
