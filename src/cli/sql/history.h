#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace foxtail::cli {

// What was typed, in a file that only its owner can read. Several shells may share it. Failures
// throw Error.
class HistoryFile {
 public:
  static constexpr std::size_t kMaxEntries = 1000;
  static constexpr std::size_t kMaxEntryBytes = std::size_t{64} << 10;

  explicit HistoryFile(std::filesystem::path file) : file_(std::move(file)) {}

  // foxtail/sql_history under $XDG_STATE_HOME, or under ~/.local/state.
  static std::filesystem::path DefaultPath();

  // The newest entries, oldest first. Drops older ones from the file.
  [[nodiscard]] std::vector<std::string> Load() const;
  // Leaves out an entry that is over the limit.
  void Append(std::string_view entry) const;

 private:
  std::filesystem::path file_;
};

}  // namespace foxtail::cli
