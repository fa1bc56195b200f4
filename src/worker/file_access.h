#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace foxtail::worker {

// Which files a user's statement may name. Thread-safe.
class FileAccess {
 public:
  // Lists the files that match a pattern, as the reader will.
  using Glob = std::function<std::vector<std::string>(const std::string& pattern)>;

  // Files in `open` folders are readable. So are those in `data`, unless they lie in a `closed`
  // folder. All are canonical, and `data` may be empty.
  FileAccess(std::filesystem::path data, std::vector<std::filesystem::path> open,
             std::vector<std::filesystem::path> closed);

  // The absolute form of a file, folder or pattern, which if relative starts at the data folder.
  // None of the files that it stands for leads outside, or else this returns an empty string,
  // whether or not they exist.
  [[nodiscard]] std::string Resolve(const std::string& path, const Glob& glob) const;

  // The rest of an absolute path after the data folder. Empty if it lies elsewhere, or in an open
  // or closed folder. Follows no link.
  [[nodiscard]] std::filesystem::path InDataFolder(const std::filesystem::path& path) const;

 private:
  [[nodiscard]] bool Allows(const std::filesystem::path& path) const;

  std::filesystem::path data_;
  std::vector<std::filesystem::path> open_;
  std::vector<std::filesystem::path> closed_;
};

}  // namespace foxtail::worker
