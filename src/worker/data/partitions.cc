#include "worker/data/partitions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/text.h"
#include "base/utf8.h"
#include "worker/data/column_profile.h"
#include "worker/data/file_error.h"

namespace foxtail::worker {
namespace {

std::string Unescape(const DataFile& file, std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += escape ? static_cast<char>(byte) : text[i];
    if (escape) i += 2;
  }
  if (FindInvalidUtf8(text) || FindInvalidUtf8(plain) || plain.find('\0') != std::string::npos) {
    throw FileError(file.path, "the name of its partition folder is not UTF-8 text. Rename it");
  }
  return plain;
}

// The spellings that DuckDB reads as NULL.
bool IsNull(std::string_view value) {
  return value == "__HIVE_DEFAULT_PARTITION__" || EqualsIgnoreCase(value, "NULL");
}

std::vector<PartitionFolder> FoldersBelow(const TableFiles& table, const DataFile& file) {
  return PartitionFoldersOf(std::string_view(file.path).substr(table.path.size()));
}

std::vector<PartitionColumn> ColumnsOf(const TableFiles& table, const DataFile& file) {
  std::vector<PartitionColumn> columns;
  std::set<std::string, LessIgnoreCase> names;
  for (const PartitionFolder& folder : FoldersBelow(table, file)) {
    columns.push_back({.key = std::string(folder.key), .name = Unescape(file, folder.key)});
    if (!names.insert(columns.back().name).second) {
      throw FileError(file.path, fmt::format("two of its folders have the partition key {}. Rename "
                                             "one of them",
                                             ShowValue(columns.back().name)));
    }
  }
  return columns;
}

}  // namespace

std::vector<PartitionFolder> PartitionFoldersOf(std::string_view path) {
  std::vector<PartitionFolder> folders;
  for (auto end = path.find('/'); end != std::string_view::npos; end = path.find('/')) {
    const std::string_view name = path.substr(0, end);
    const std::size_t sign = name.find('=');
    if (sign != std::string_view::npos && sign > 0) {
      folders.push_back({name.substr(0, sign), name.substr(sign + 1)});
    }
    path.remove_prefix(end + 1);
  }
  return folders;
}

Partitions FindPartitions(const TableFiles& table) {
  Partitions partitions{.columns = ColumnsOf(table, table.files.front())};
  std::vector<ColumnProfile> profiles(partitions.columns.size());
  std::set<std::string> names;
  for (const DataFile& file : table.files) {
    const std::vector<PartitionFolder> folders = FoldersBelow(table, file);
    if (!std::ranges::equal(folders, partitions.columns, {}, &PartitionFolder::key,
                            &PartitionColumn::key)) {
      throw FileError(file.path,
                      fmt::format("its key=value folders have other keys than those of {}. Give "
                                  "every file of the table the same keys, in the same order",
                                  ShowPath(table.files.front().path)));
    }
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < folders.size(); ++i) {
      if (!IsNull(folders[i].value)) profiles[i].Add(Unescape(file, folders[i].value), 0);
      parts.push_back(fmt::format("{}={}", folders[i].key, folders[i].value));
    }
    if (!parts.empty()) names.insert(fmt::to_string(fmt::join(parts, "/")));
  }
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    // A value such as 1.10 is a label, which a double would change.
    const std::string type = profiles[i].PlainType().value_or("VARCHAR");
    partitions.columns[i].type = type == "DOUBLE" ? "VARCHAR" : type;
  }
  partitions.names.assign(names.begin(), names.end());
  return partitions;
}

}  // namespace foxtail::worker
