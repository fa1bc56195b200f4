#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// What the name of a file or folder says about it. Results point into the argument.
namespace foxtail::worker {

enum class FileFormat : std::uint8_t { kParquet, kCsv, kJson };

[[nodiscard]] std::string_view FormatName(FileFormat format);

struct DataFileName {
  std::string_view stem;
  FileFormat format = FileFormat::kParquet;
  bool tabs = false;  // Named .tsv.
  // An ending such as ".bz2", for a compression that cannot be read.
  std::string_view unreadable_compression;
};

// None unless the name ends like a data file's.
[[nodiscard]] std::optional<DataFileName> ParseDataFileName(std::string_view name);

// The DB of "DB.db".
[[nodiscard]] std::optional<std::string_view> ParseDatabaseName(std::string_view name);

// Hidden files, and the markers, locks and unfinished output of programs that write tables.
[[nodiscard]] bool IsIgnoredName(std::string_view name);

}  // namespace foxtail::worker
