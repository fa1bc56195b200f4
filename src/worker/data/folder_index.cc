#include "worker/data/folder_index.h"

#include <algorithm>
#include <set>
#include <system_error>

#include "base/files.h"
#include "base/utf8.h"
#include "worker/data/file_names.h"

namespace foxtail::worker {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDefaultDatabase = "default";
constexpr std::size_t kMaxListings = 10'000;

}  // namespace

std::vector<std::string> FolderIndex::Databases() {
  std::set<std::string, LessIgnoreCase> names{std::string(kDefaultDatabase)};
  const ListingPtr top = List(root_);
  for (const auto& [name, folders] : top->databases) names.insert(name);
  return {names.begin(), names.end()};
}

bool FolderIndex::HasDatabase(std::string_view database) {
  return EqualsIgnoreCase(database, kDefaultDatabase) || List(root_)->databases.contains(database);
}

FolderIndex::Claims FolderIndex::Tables(std::string_view database) {
  Claims all;
  for (const ListingPtr& listing : ListDatabase(database)) {
    for (const auto& [name, paths] : listing->tables) {
      Paths& claimants = all[name];
      claimants.insert(claimants.end(), paths.begin(), paths.end());
    }
  }
  return all;
}

FolderIndex::Paths FolderIndex::Claimants(std::string_view database, std::string_view table) {
  Paths claimants;
  for (const ListingPtr& listing : ListDatabase(database)) {
    if (const auto found = listing->tables.find(table); found != listing->tables.end()) {
      claimants.insert(claimants.end(), found->second.begin(), found->second.end());
    }
  }
  std::ranges::sort(claimants);
  return claimants;
}

std::vector<FolderIndex::ListingPtr> FolderIndex::ListDatabase(std::string_view database) {
  std::vector<ListingPtr> listings;
  const ListingPtr top = List(root_);
  if (EqualsIgnoreCase(database, kDefaultDatabase)) listings.push_back(top);
  if (const auto found = top->databases.find(database); found != top->databases.end()) {
    for (const fs::path& folder : found->second) {
      // Not even the names in a folder outside the root are shown.
      std::error_code error;
      if (!fs::is_symlink(folder, error) || IsWithin(fs::canonical(folder, error), root_)) {
        listings.push_back(List(folder));
      }
    }
  }
  return listings;
}

FolderIndex::ListingPtr FolderIndex::List(const fs::path& folder) {
  struct stat status{};
  if (::stat(folder.c_str(), &status) != 0) return std::make_shared<Listing>();
  const FileStamp stamp = FileStamp::Of(status);
  {
    const std::lock_guard lock(mutex_);
    const auto known = listings_.find(folder.native());
    if (known != listings_.end() && known->second->stamp == stamp) return known->second;
  }

  bool lasting = stamp.IsSettled();
  auto listing = std::make_shared<Listing>();
  listing->stamp = stamp;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (IsIgnoredName(name) || FindInvalidUtf8(name)) continue;
    if (const auto file = ParseDataFileName(name)) {
      listing->tables[std::string(file->stem)].push_back(entry->path());
      continue;
    }
    // What a link leads to can appear or go while this folder stays the same.
    std::error_code ignored;
    const bool dangling = entry->is_symlink(ignored) && !entry->exists(ignored);
    if (dangling) lasting = false;
    if (!dangling && !entry->is_directory(ignored)) continue;
    if (const auto database = ParseDatabaseName(name); database && folder == root_) {
      listing->databases[std::string(*database)].push_back(entry->path());
    } else {
      listing->tables[name].push_back(entry->path());
    }
  }

  if (lasting && !error) {
    const std::lock_guard lock(mutex_);
    if (listings_.size() >= kMaxListings) listings_.clear();
    listings_[folder.native()] = listing;
  }
  return listing;
}

}  // namespace foxtail::worker
