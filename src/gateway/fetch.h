#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/arrow_support.h"

namespace foxtail::gateway {

enum class Orientation : std::uint8_t { kNext, kPrior, kFirst };

// Where the latest page of a result or a log began and ended.
struct FetchPosition {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  // As in HiveServer2, a prior page starts `max_rows` before the latest one did.
  [[nodiscard]] std::int64_t Start(Orientation orientation, std::int64_t max_rows) const {
    if (orientation == Orientation::kNext) return end;
    return orientation == Orientation::kFirst ? 0 : std::max<std::int64_t>(0, begin - max_rows);
  }
};

// Only a page that starts at the end is empty.
struct Page {
  SchemaPtr schema;
  std::vector<BatchPtr> batches;
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  bool may_have_more = false;
};

}  // namespace foxtail::gateway
