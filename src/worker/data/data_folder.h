#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foxtail::worker {

// How to read one table of files.
struct TableScan {
  // A SELECT in DuckDB's own syntax. It reads nothing but files in the data and cache folders,
  // which it names in literals given to read_parquet, read_csv or read_json.
  std::string sql;
  std::string format;  // "parquet", "csv" or "json".
  std::vector<std::string> partition_columns;
  std::vector<std::string> partitions;  // As "year=2024/month=1", sorted.
  std::vector<std::string> warnings;    // For the log of each operation that reads the table.
};

// What DataFolder needs from the statement that asks for a scan.
struct ScanHost {
  // Runs a SELECT that may read the data and cache folders, and returns its rows as text.
  // Throws Error with DuckDB's message.
  std::function<std::vector<std::vector<std::optional<std::string>>>(const std::string& sql)> query;
  // Throws if the statement has been cancelled. Long work calls it often.
  std::function<void()> check_cancelled;
};

// The files under --data, seen as databases and tables. Every call reflects the folder as it is
// now. Names are matched without regard to ASCII case. Never writes to the folder. Thread-safe.
class DataFolder {
 public:
  // An empty `root` has no tables. What is derived from files is kept in `cache`, an existing
  // folder of this process's own. Both are canonical.
  DataFolder(std::filesystem::path root, std::filesystem::path cache);
  ~DataFolder();

  // These look at names only, and do not fail for a file that cannot be read.
  [[nodiscard]] std::vector<std::string> Databases() const;  // Always holds "default".
  [[nodiscard]] std::vector<std::string> Tables(std::string_view database) const;
  [[nodiscard]] bool HasDatabase(std::string_view database) const;
  [[nodiscard]] bool HasTable(std::string_view database, std::string_view table) const;

  // None if there is no such table. Throws an Error that names the file and the cause if the
  // table cannot be read. Cheap while the table's files are unchanged.
  [[nodiscard]] std::optional<TableScan> Scan(std::string_view database, std::string_view table,
                                              const ScanHost& host);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace foxtail::worker
