#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/fetch.h"

namespace foxtail::gateway {

// What an operation has to tell its client, a line at a time. Thread-safe.
class OperationLog {
 public:
  static constexpr std::size_t kMaxLines = 1000;
  static constexpr std::size_t kMaxLineBytes = 4000;

  // Control characters are escaped. The last line that fits says that there were more.
  void Add(std::string_view line);

  // One text column.
  [[nodiscard]] Page Fetch(Orientation orientation, std::int64_t max_rows);

  // For an onlooker: the lines from number `from` on. It does not move the client's position.
  [[nodiscard]] std::vector<std::string> Lines(std::size_t from = 0) const;
  [[nodiscard]] std::size_t bytes() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> lines_;
  FetchPosition position_;
};

}  // namespace foxtail::gateway
