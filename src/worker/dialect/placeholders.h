#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace foxtail::worker {

inline constexpr std::size_t kMaxParameters = 65'535;

struct NumberedSql {
  std::string sql;
  std::size_t parameters = 0;
};

// Writes each `?` as $1, $2 and so on, since translation may move, repeat or drop parts of a
// statement. A client may number them so itself. Those of a PREPARE are left to its EXECUTE. Throws
// Error if both styles are used, or if there are more than kMaxParameters.
[[nodiscard]] NumberedSql NumberPlaceholders(std::string_view statement);

}  // namespace foxtail::worker
