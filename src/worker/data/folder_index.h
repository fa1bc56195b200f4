#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "worker/data/file_stamp.h"

namespace foxtail::worker {

// Finds the files and folders that claim the name of a database or a table. A folder is read again
// only once it has changed; one that cannot be read has no names. Thread-safe.
class FolderIndex {
 public:
  using Paths = std::vector<std::filesystem::path>;
  using Claims = std::map<std::string, Paths, LessIgnoreCase>;

  // `root` is canonical, or empty for no files at all.
  explicit FolderIndex(std::filesystem::path root) : root_(std::move(root)) {}

  [[nodiscard]] std::vector<std::string> Databases();
  [[nodiscard]] bool HasDatabase(std::string_view database);

  // A folder claims a name even if it holds no data files.
  [[nodiscard]] Claims Tables(std::string_view database);
  [[nodiscard]] Paths Claimants(std::string_view database, std::string_view table);

 private:
  struct Listing {
    FileStamp stamp;
    Claims tables;
    Claims databases;
  };
  using ListingPtr = std::shared_ptr<const Listing>;

  ListingPtr List(const std::filesystem::path& folder);
  std::vector<ListingPtr> ListDatabase(std::string_view database);

  const std::filesystem::path root_;
  std::mutex mutex_;
  std::map<std::string, ListingPtr> listings_;
};

}  // namespace foxtail::worker
