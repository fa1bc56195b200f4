#include <fmt/format.h>

#include <numeric>

#include "worker/data/byte_reader.h"
#include "worker/data/file_memo.h"
#include "worker/data/table_planner.h"

namespace foxtail::worker {
namespace {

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

// Uniting by name makes DuckDB open every file for every query, even in partitions that the query
// leaves out, so it is asked for only if need be.
bool HaveOneSchema(const std::string& file_list, const ScanHost& host) {
  const auto rows = host.query(fmt::format(
      "SELECT count(DISTINCT fields) FROM (SELECT list((name, type, type_length, num_children, "
      "converted_type, scale, precision, logical_type, repetition_type = 'REPEATED') "
      "ORDER BY column_id) AS fields FROM parquet_schema({}) WHERE column_id > 0 "
      "GROUP BY file_name)",
      file_list));
  return rows.at(0).at(0) == "1";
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
    const bool unite = all.size() > 1 && !HaveOneSchema(builder.FileList(all), host);
    builder.AddFiles(all, fmt::format("union_by_name = {}", unite));
    return std::move(builder).Finish({});
  }

 private:
  FileMemo<ParquetFile> memo_;
};

}  // namespace

std::unique_ptr<TablePlanner> MakeParquetPlanner() { return std::make_unique<ParquetPlanner>(); }

}  // namespace foxtail::worker
