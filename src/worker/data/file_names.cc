#include "worker/data/file_names.h"

#include <initializer_list>

#include "base/text.h"

namespace foxtail::worker {
namespace {

// Removes and returns the first of `endings` that `name` has, if that leaves something.
std::string_view CutEnding(std::string_view& name,
                           std::initializer_list<std::string_view> endings) {
  for (const std::string_view ending : endings) {
    if (name.size() <= ending.size()) continue;
    const std::string_view tail = name.substr(name.size() - ending.size());
    if (EqualsIgnoreCase(tail, ending)) {
      name.remove_suffix(tail.size());
      return tail;
    }
  }
  return {};
}

}  // namespace

std::string_view FormatName(FileFormat format) {
  if (format == FileFormat::kParquet) return "parquet";
  return format == FileFormat::kCsv ? "csv" : "json";
}

std::optional<DataFileName> ParseDataFileName(std::string_view name) {
  DataFileName parsed;
  parsed.unreadable_compression =
      CutEnding(name, {".bz2", ".deflate", ".lz4", ".snappy", ".xz", ".zip", ".zst"});
  CutEnding(name, {".gz", ".gzip"});
  if (!CutEnding(name, {".parquet"}).empty()) {
    CutEnding(name, {".snappy", ".gz", ".gzip", ".zstd", ".lz4", ".brotli"});
  } else if (!CutEnding(name, {".csv"}).empty()) {
    parsed.format = FileFormat::kCsv;
  } else if (!CutEnding(name, {".tsv"}).empty()) {
    parsed.format = FileFormat::kCsv;
    parsed.tabs = true;
  } else if (!CutEnding(name, {".json", ".jsonl", ".ndjson"}).empty()) {
    parsed.format = FileFormat::kJson;
  } else {
    return std::nullopt;
  }
  parsed.stem = name;
  return parsed;
}

std::optional<std::string_view> ParseDatabaseName(std::string_view name) {
  if (CutEnding(name, {".db"}).empty()) return std::nullopt;
  return name;
}

bool IsIgnoredName(std::string_view name) {
  const bool partition = name.find('=') != std::string_view::npos;
  return name.starts_with('.') || name.starts_with("~$") || (name.starts_with('_') && !partition);
}

}  // namespace foxtail::worker
