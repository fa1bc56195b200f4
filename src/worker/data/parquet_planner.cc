#include <fmt/format.h>

#include <numeric>

#include "worker/data/byte_reader.h"
#include "worker/data/file_error.h"
#include "worker/data/file_memo.h"
#include "worker/data/table_planner.h"

namespace foxtail::worker {
namespace {

constexpr int kMaxDecimalDigits = 38;

struct ParquetFile {
  CachedCopy copy;  // Unpacked, if the file is gzipped as a whole.
};

ParquetFile Inspect(const std::string& path, CacheFolder& cache,
                    const CheckCancelled& check_cancelled) {
  // A name that ends in .gz may as well mean that the pages within are gzipped.
  ByteReader reader(path, check_cancelled);
  if (!reader.gzipped()) return {};
  CopyWriter writer(cache, path, "copy.parquet");
  for (std::string bytes; reader.AppendTo(bytes); bytes.clear()) writer.Write(bytes);
  return {writer.Finish()};
}

struct Schema {
  std::string first_file;
  bool has_wide_decimals = false;
};

std::vector<Schema> DistinctSchemas(const std::string& file_list, const ScanHost& host) {
  std::vector<Schema> schemas;
  for (const auto& row : host.query(fmt::format(
           "SELECT min(file_name), max(digits) > {} FROM (SELECT file_name, max(precision) AS "
           "digits, list((name, type, type_length, num_children, converted_type, scale, precision, "
           "logical_type, repetition_type = 'REPEATED') ORDER BY column_id) AS fields "
           "FROM parquet_schema({}) WHERE column_id > 0 GROUP BY file_name) "
           "GROUP BY fields ORDER BY 1",
           kMaxDecimalDigits, file_list))) {
    schemas.push_back({row.at(0).value_or(""), row.at(1) == "true"});
  }
  return schemas;
}

// DuckDB reads a decimal that is too wide for its own as a DOUBLE, and gets the value right only
// if it is stored in a multiple of eight bytes.
void CheckWideDecimals(const std::string& path, const std::string& file_list, const ScanHost& host,
                       std::vector<std::string>& warnings) {
  std::string column;
  int nested = 0;  // The fields of `column` that are still to come.
  for (const auto& field : host.query(
           fmt::format("SELECT name, num_children, precision, type = 'FIXED_LEN_BYTE_ARRAY' AND "
                       "type_length::INTEGER % 8 = 0 FROM parquet_schema({}) WHERE column_id > 0 "
                       "ORDER BY column_id",
                       file_list))) {
    if (nested == 0) {
      column = field.at(0).value_or("");
    } else {
      --nested;
    }
    nested += std::stoi(field.at(1).value_or("0"));
    const int digits = std::stoi(field.at(2).value_or("0"));
    if (digits <= kMaxDecimalDigits) continue;
    const std::string fact =
        fmt::format("column {} has decimals of {} digits", ShowValue(column), digits);
    if (field.at(3) != "true") {
      throw FileError(path, fmt::format("{}, which would be misread. Write it with at most {} "
                                        "digits, or as text",
                                        fact, kMaxDecimalDigits));
    }
    warnings.push_back(FileWarning(path, fact + ", which were rounded to DOUBLE"));
  }
}

class ParquetPlanner final : public TablePlanner {
 public:
  PlannedScan Plan(const TableFiles& table, CacheFolder& cache, const ScanHost& host) override {
    const auto files = memo_.Update(table, cache, [&](const std::string& path) {
      return Inspect(path, cache, host.check_cancelled);
    });
    ScanBuilder builder(table, CopiesOf(files), cache, host.check_cancelled);
    std::vector<std::size_t> all(files.size());
    std::iota(all.begin(), all.end(), 0);
    if (builder.has_foreign_keys()) {
      for (const auto& row : host.query(
               fmt::format("SELECT DISTINCT name FROM parquet_schema({}) WHERE column_id > 0",
                           builder.FileList(all)))) {
        builder.CheckColumn(row.at(0).value_or(""));
      }
    }
    const std::vector<Schema> schemas = DistinctSchemas(builder.FileList(all), host);
    std::vector<std::string> warnings;
    for (const Schema& schema : schemas) {
      if (!schema.has_wide_decimals) continue;
      const std::size_t file = builder.FileIndex(schema.first_file);
      CheckWideDecimals(table.files[file].path, builder.FileList({file}), host, warnings);
    }
    // Uniting by name makes DuckDB open every file for every query, even in partitions that the
    // query leaves out, so it is asked for only if need be.
    builder.AddFiles(all, fmt::format("union_by_name = {}", schemas.size() > 1));
    return std::move(builder).Finish(std::move(warnings));
  }

 private:
  FileMemo<ParquetFile> memo_;
};

}  // namespace

std::unique_ptr<TablePlanner> MakeParquetPlanner() { return std::make_unique<ParquetPlanner>(); }

}  // namespace foxtail::worker
