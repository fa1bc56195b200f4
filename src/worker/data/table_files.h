#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "worker/data/file_names.h"
#include "worker/data/file_stamp.h"

// Finds the files of one table, by their names alone.
namespace foxtail::worker {

struct DataFile {
  std::string path;
  FileStamp stamp;

  bool operator==(const DataFile&) const = default;
};

struct TableFiles {
  std::string path;  // Of the table's folder, or of its one file.
  FileFormat format = FileFormat::kParquet;
  std::vector<DataFile> files;  // Sorted by path.
  std::string stray_file;       // One of the files that were passed over for their names, if any.

  bool operator==(const TableFiles&) const = default;
};

// Whether `path` is a table, readable or not: anything but a folder without data files.
[[nodiscard]] bool IsTable(const std::filesystem::path& root, const std::filesystem::path& path);

// The data files at or below `path`, which may be none. Throws an Error that names the cause if
// they are not regular files of one format within `root`, or pass a limit.
[[nodiscard]] TableFiles FindTableFiles(const std::filesystem::path& root,
                                        const std::filesystem::path& path,
                                        const std::function<void()>& check_cancelled);

}  // namespace foxtail::worker
