#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "worker/data/file_error.h"
#include "worker/data/file_memo.h"
#include "worker/data/json_file.h"
#include "worker/data/limits.h"
#include "worker/data/table_planner.h"
#include "worker/dialect/quote.h"

namespace foxtail::worker {
namespace {

void RequireColumns(const TableFiles& table, const JsonShape& records) {
  if (records.overflowed()) {
    throw FileError(table.path,
                    fmt::format("its records have more than {} different keys. Write an array of "
                                "objects that share their keys",
                                kMaxColumns),
                    ErrorKind::kLimitExceeded);
  }
  if (records.fields().empty()) {
    throw FileError(table.path, "it is empty, without any key to make a column of");
  }
  std::set<std::string_view, LessIgnoreCase> names;
  for (const JsonShape::Field& field : records.fields()) {
    if (field.name.empty() || field.name.find('\0') != std::string::npos) {
      throw FileError(table.path, fmt::format("the key {} cannot name a column. Rename it",
                                              ShowValue(field.name)));
    }
    if (const auto [other, added] = names.insert(field.name); !added) {
      throw FileError(table.path,
                      fmt::format("the keys {} and {} differ only in case, which columns cannot. "
                                  "Rename one of them",
                                  ShowValue(*other), ShowValue(field.name)));
    }
  }
}

class JsonPlanner final : public TablePlanner {
 public:
  PlannedScan Plan(const TableFiles& table, CacheFolder& cache, const ScanHost& host) override {
    const auto files = memo_.Update(table, cache, [&](const std::string& path) {
      return InspectJsonFile(path, cache, host.check_cancelled);
    });
    JsonShape records;
    std::vector<std::string> warnings;
    std::map<std::string_view, std::vector<std::size_t>> files_by_options;
    for (std::size_t i = 0; i < files.size(); ++i) {
      records.Merge(files[i]->records, kMaxColumns);
      warnings.insert(warnings.end(), files[i]->warnings.begin(), files[i]->warnings.end());
      files_by_options[files[i]->options].push_back(i);
    }
    RequireColumns(table, records);

    ScanBuilder builder(table, CopiesOf(files), cache, host.check_cancelled);
    std::vector<std::string> types;
    std::vector<std::string> columns;
    for (const auto& [name, shape] : records.fields()) {
      builder.CheckColumn(name);
      types.push_back(fmt::format("{}: {}", QuoteName(name), QuoteString(shape->Type())));
      if (!builder.IsPartitionColumn(name)) columns.push_back(QuoteName(name));
      if (shape->IsMixed()) {
        warnings.push_back(FileWarning(
            table.path, fmt::format("column {} has values of several kinds, so it was read as text",
                                    ShowValue(name))));
      }
    }
    for (const auto& [options, members] : files_by_options) {
      builder.AddFiles(members,
                       fmt::format("auto_detect = false, records = true, {}, columns = {{{}}}",
                                   options, fmt::join(types, ", ")),
                       columns);
    }
    return std::move(builder).Finish(std::move(warnings));
  }

 private:
  FileMemo<JsonFile> memo_;
};

}  // namespace

std::unique_ptr<TablePlanner> MakeJsonPlanner() { return std::make_unique<JsonPlanner>(); }

}  // namespace foxtail::worker
