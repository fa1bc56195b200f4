#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "worker/data/data_folder.h"

namespace foxtail::worker {

// For tests: a data folder of its own, whose scans run in a real DuckDB.
class TestFolder {
 public:
  using Rows = std::vector<std::vector<std::optional<std::string>>>;

  // The data and cache folders lie in a folder called `parent`.
  explicit TestFolder(std::string_view parent = "top");

  // Names are relative to the data folder. Missing folders are made.
  void Write(const std::filesystem::path& name, std::string_view content) const;
  void WriteParquet(const std::filesystem::path& name, const std::string& select) const;

  static Rows Query(const std::string& sql);
  // Of a table that exists.
  TableScan Scan(std::string_view table, std::string_view database = "default");
  // As "id BIGINT, name VARCHAR / 1|a / 2|NULL".
  std::string Show(std::string_view table, std::string_view database = "default");
  // The message with which the table fails; empty if it does not.
  std::string Failure(std::string_view table);
  std::string Warnings(std::string_view table);

  // Returns once what is learnt about the file will be remembered.
  void AwaitSettled(const std::filesystem::path& name) const;
  [[nodiscard]] int CountCachedFiles() const;

  DataFolder& folder() { return *folder_; }
  ScanHost& host() { return host_; }
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }

 private:
  TemporaryFolder temporary_;
  std::filesystem::path root_;
  std::filesystem::path cache_;
  std::unique_ptr<DataFolder> folder_;
  ScanHost host_;
};

[[nodiscard]] std::string Gzip(std::string_view bytes);

}  // namespace foxtail::worker
