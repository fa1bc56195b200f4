#include "worker/file_access.h"

#include <algorithm>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/files.h"

namespace foxtail::worker {
namespace {

namespace fs = std::filesystem;

// DuckDB's patterns take a backslash for a separator too.
bool GoesUp(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return ("/" + path + "/").find("/../") != std::string::npos;
}

}  // namespace

FileAccess::FileAccess(fs::path data, std::vector<fs::path> open, std::vector<fs::path> closed)
    : data_(std::move(data)), open_(std::move(open)), closed_(std::move(closed)) {}

std::string FileAccess::Resolve(const std::string& path, const Glob& glob) const {
  if (path.find('\0') != std::string::npos || path.find("://") != std::string::npos) return {};
  if (GoesUp(path) || (data_.empty() && !path.starts_with('/'))) return {};
  std::string absolute = (data_ / path).string();

  std::vector<std::string> files;
  std::error_code ignored;
  if (absolute.find_first_of("*?[") != std::string::npos) files = glob(absolute);
  if (files.empty()) {
    if (!Allows(absolute)) return {};
    // A reader then tries it as a folder, and takes files from all below it. `**` alone would
    // leave out the links that the reader's pattern finds.
    if (!fs::is_regular_file(absolute, ignored)) files = glob(absolute + "/**/*");
  }
  if (!std::ranges::all_of(files, [&](const std::string& file) { return Allows(file); })) return {};
  return absolute;
}

fs::path FileAccess::InDataFolder(const fs::path& path) const {
  const auto holds = [&](const fs::path& folder) { return IsWithin(path, folder); };
  if (data_.empty() || !holds(data_)) return {};
  if (std::ranges::any_of(open_, holds) || std::ranges::any_of(closed_, holds)) return {};
  return path.lexically_relative(data_);
}

bool FileAccess::Allows(const fs::path& path) const {
  std::error_code failure;
  const fs::path real = fs::weakly_canonical(path, failure);
  if (failure) return false;
  const auto holds = [&](const fs::path& folder) { return IsWithin(real, folder); };
  return std::ranges::any_of(open_, holds) ||
         (!data_.empty() && holds(data_) && std::ranges::none_of(closed_, holds));
}

}  // namespace foxtail::worker
