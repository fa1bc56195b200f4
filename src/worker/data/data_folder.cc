#include "worker/data/data_folder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "worker/data/file_error.h"
#include "worker/data/folder_index.h"
#include "worker/data/table_files.h"
#include "worker/dialect/quote.h"

namespace foxtail::worker {

namespace fs = std::filesystem;

struct DataFolder::State {
  State(const fs::path& root, fs::path cache) : root(root), cache(std::move(cache)), index(root) {}

  [[nodiscard]] bool AnyIsTable(const FolderIndex::Paths& paths) const {
    return std::ranges::any_of(paths, [&](const fs::path& path) { return IsTable(root, path); });
  }

  const fs::path root;
  const fs::path cache;
  FolderIndex index;
};

DataFolder::DataFolder(fs::path root, fs::path cache)
    : state_(std::make_unique<State>(std::move(root), std::move(cache))) {}

DataFolder::~DataFolder() = default;

std::vector<std::string> DataFolder::Databases() const { return state_->index.Databases(); }

std::vector<std::string> DataFolder::Tables(std::string_view database) const {
  std::vector<std::string> names;
  for (const auto& [name, claimants] : state_->index.Tables(database)) {
    if (state_->AnyIsTable(claimants)) names.push_back(name);
  }
  return names;
}

bool DataFolder::HasDatabase(std::string_view database) const {
  return state_->index.HasDatabase(database);
}

bool DataFolder::HasTable(std::string_view database, std::string_view table) const {
  return state_->AnyIsTable(state_->index.Claimants(database, table));
}

std::optional<TableScan> DataFolder::Scan(std::string_view database, std::string_view table,
                                          const ScanHost& host) {
  FolderIndex::Paths claimants = state_->index.Claimants(database, table);
  if (claimants.size() > 1) {
    std::erase_if(claimants, [&](const fs::path& path) { return !IsTable(state_->root, path); });
  }
  if (claimants.empty()) return std::nullopt;
  if (claimants.size() > 1) {
    throw FileError(claimants[0].native(),
                    fmt::format("{} claims the same table name. Rename one of them",
                                ShowPath(claimants[1].native())));
  }
  const TableFiles files = FindTableFiles(state_->root, claimants[0], host.check_cancelled);
  if (files.files.empty()) return std::nullopt;

  std::vector<std::string> paths;
  for (const DataFile& file : files.files) paths.push_back(QuoteString(file.path));
  TableScan scan;
  scan.format = FormatName(files.format);
  scan.sql = fmt::format("SELECT * FROM read_{}([{}], union_by_name = {})", scan.format,
                         fmt::join(paths, ", "), paths.size() > 1);
  return scan;
}

}  // namespace foxtail::worker
