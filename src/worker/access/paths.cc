#include "worker/access/paths.h"

#include <fmt/format.h>

#include <filesystem>
#include <string_view>
#include <system_error>

#include "base/text.h"
#include "worker/access/checks.h"
#include "worker/data/file_names.h"
#include "worker/names.h"

namespace foxtail::worker {
namespace {

namespace fs = std::filesystem;

// `file` starts at the data folder. By names alone, so it tells nothing of what exists.
bool IsKeptByTable(const Rules& rules, const fs::path& file) {
  if (file.empty() || !ParseDataFileName(file.filename().native())) return false;
  const std::vector<std::string> parts(file.begin(), file.end());
  const auto database = parts.size() > 1 ? ParseDatabaseName(parts[0]) : std::nullopt;
  const std::string& entry = parts[database ? 1 : 0];
  if (IsIgnoredName(parts[0]) || IsIgnoredName(entry)) return false;
  const auto name = ParseDataFileName(entry);
  return !rules.SeesAllOf(database.value_or(kDefaultDatabase), name ? name->stem : entry);
}

// Empty if it cannot be told.
fs::path RealPath(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(path, ignored);
}

void CheckFile(const Rules& rules, const FileAccess& access, const std::string& path,
               const fs::path& file) {
  const fs::path real = RealPath(file);
  if (access.InDataFolder(real).empty() || !rules.AllowsPath(Privilege::kSelect, real.native())) {
    throw Lacks(rules, Privilege::kSelect, "the path " + Printable(path));
  }
  // A table's file, or its folder, may be a link.
  for (const fs::path& spelling :
       {real, file.lexically_normal(), RealPath(file.parent_path()) / file.filename()}) {
    if (!IsKeptByTable(rules, access.InDataFolder(spelling))) continue;
    throw Lacks(rules, Privilege::kSelect,
                fmt::format("all of the table whose files are at {}", Printable(path)));
  }
}

}  // namespace

void CheckPathRead(const Rules& rules, const FileAccess& access, const std::string& path,
                   const std::vector<std::string>& files) {
  if (files.empty()) CheckFile(rules, access, path, path);
  for (const std::string& file : files) CheckFile(rules, access, path, file);
}

}  // namespace foxtail::worker
