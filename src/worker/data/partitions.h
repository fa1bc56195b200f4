#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "worker/data/table_files.h"

// Hive's partitions: folders called key=value, in which %XX stands for a byte.
namespace foxtail::worker {

struct PartitionFolder {
  std::string_view key;  // Both as written.
  std::string_view value;
};

// Those among the folders of `path`, which points into it.
[[nodiscard]] std::vector<PartitionFolder> PartitionFoldersOf(std::string_view path);

struct PartitionColumn {
  std::string key;   // As written.
  std::string name;  // Unescaped.
  std::string type;
};

struct Partitions {
  std::vector<PartitionColumn> columns;  // Outermost first.
  std::vector<std::string> names;        // As "year=2024/month=1", sorted.
};

// Looks only at the folders below the table's own. Throws an Error if the files disagree on keys.
[[nodiscard]] Partitions FindPartitions(const TableFiles& table);

}  // namespace foxtail::worker
