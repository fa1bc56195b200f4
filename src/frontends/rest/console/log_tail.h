#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace foxtail::frontends::rest::console {

struct LogTail {
  static constexpr std::int64_t kMaxBytes = 256 << 10;
  static constexpr std::size_t kMaxLineBytes = 16 << 10;  // A longer one ends in "...".

  // Reads the lines that start within kMaxBytes of the offset `from`, or else of the file's end. It
  // never gives a line without its start, where the label of a secret may be, nor one that is still
  // being written. A missing file has no lines, and one that has shrunk is read from its start.
  [[nodiscard]] static LogTail Read(const std::filesystem::path& file,
                                    std::optional<std::int64_t> from);

  std::vector<std::string> lines;
  std::int64_t next = 0;
  bool more = false;
};

}  // namespace foxtail::frontends::rest::console
