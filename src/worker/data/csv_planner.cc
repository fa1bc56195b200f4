#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "worker/data/csv_file.h"
#include "worker/data/csv_layout.h"
#include "worker/data/csv_types.h"
#include "worker/data/file_error.h"
#include "worker/data/file_memo.h"
#include "worker/data/limits.h"
#include "worker/data/table_planner.h"
#include "worker/dialect/quote.h"

namespace foxtail::worker {
namespace {

using Files = std::vector<const CsvFile*>;
using Names = std::set<std::string_view, LessIgnoreCase>;
using Positions = std::map<std::string_view, std::size_t, LessIgnoreCase>;

void RequireHeadersAlike(const TableFiles& table, const Files& files) {
  const auto find = [&](bool header) {
    return static_cast<std::size_t>(std::ranges::find_if(files,
                                                         [&](const CsvFile* file) {
                                                           return !file->columns.empty() &&
                                                                  file->has_header == header;
                                                         }) -
                                    files.begin());
  };
  const std::size_t with = find(true);
  const std::size_t without = find(false);
  if (with == files.size() && without == files.size()) {
    throw FileError(table.path, "it is empty, without even a header. Export it again");
  }
  if (with < files.size() && without < files.size()) {
    throw FileError(table.files[without].path,
                    fmt::format("it has no header, though {} has one. Add the header to it",
                                ShowPath(table.files[with].path)));
  }
}

Names NamesOf(const CsvFile& file) {
  Names names;
  for (const CsvColumn& column : file.columns) {
    if (column.named) names.insert(column.name);
  }
  return names;
}

bool IsAllText(const CsvFile& file) {
  return std::ranges::none_of(file.columns, &ColumnProfile::IsTyped, &CsvColumn::profile);
}

// A first row of text passes for a header. Only the other files can show that it is data.
void RequireRelatedHeaders(const TableFiles& table, const Files& files,
                           std::vector<std::string>& warnings) {
  std::size_t first = 0;
  Names known;
  bool warned = false;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Names names = NamesOf(*files[i]);
    if (known.empty()) {
      first = i;
      known = names;
    }
    const std::size_t shared =
        std::ranges::count_if(names, [&](std::string_view name) { return known.contains(name); });
    if (shared == names.size()) continue;

    const bool doubtful = files[i]->columns.size() == files[first]->columns.size() &&
                          IsAllText(*files[i]) && IsAllText(*files[first]);
    const std::string& path = table.files[i].path;
    const std::string other = ShowPath(table.files[first].path);
    if (shared == 0 || (doubtful && (files[i]->header_recurs || files[first]->header_recurs))) {
      const std::string pattern =
          fmt::format("{}/**/*{}", table.path, std::filesystem::path(path).extension().native());
      throw FileError(
          path, fmt::format("its first row {} that of {}, so the files have no headers or are not "
                            "one table. Give each the same header, {}",
                            shared == 0 ? "shares no name with" : "differs from", other,
                            ReadCsvAdvice(pattern, "header = false")));
    }
    if (doubtful && !std::exchange(warned, true)) {
      warnings.push_back(FileWarning(
          path, fmt::format("its first row differs from that of {}, and both were read as headers. "
                            "If they are data, give each file a header",
                            other)));
    }
  }
}

CsvColumns UniteColumns(const Files& files, const ScanBuilder& builder, Positions& positions) {
  CsvColumns united;
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (const CsvColumn& column : files[file]->columns) {
      builder.CheckColumn(column.name);
      if (column.unused || builder.IsPartitionColumn(column.name)) continue;
      const auto [position, added] = positions.emplace(column.name, united.columns.size());
      if (added) united.columns.push_back({.name = column.name});
      united.columns[position->second].profile.Merge(column.profile, file);
    }
    if (files[file]->columns.empty()) continue;
    united.any_semicolons |= files[file]->delimiter == ';';
    united.only_commas &= files[file]->delimiter == ',';
  }
  return united;
}

class CsvPlanner final : public TablePlanner {
 public:
  PlannedScan Plan(const TableFiles& table, CacheFolder& cache, const ScanHost& host) override {
    const Files files = memo_.Update(table, cache, [&](const std::string& path) {
      return InspectCsvFile(path, cache, host.check_cancelled);
    });
    RequireHeadersAlike(table, files);
    std::vector<std::string> warnings;
    RequireRelatedHeaders(table, files, warnings);
    ScanBuilder builder(table, CopiesOf(files), cache, host.check_cancelled);
    Positions positions;
    const CsvColumns united = UniteColumns(files, builder, positions);
    if (united.columns.size() > kMaxColumns) {
      throw FileError(table.path, fmt::format("its files have more than {} columns", kMaxColumns),
                      ErrorKind::kLimitExceeded);
    }
    const std::vector<ColumnPlan> plans = PlanCsvColumns(united, table, warnings);

    // Files with the same options for read_csv are read together, in the order of the first.
    std::vector<std::pair<std::string, std::vector<std::size_t>>> groups;
    std::map<std::string, std::size_t> group_of;
    for (std::size_t i = 0; i < files.size(); ++i) {
      warnings.insert(warnings.end(), files[i]->warnings.begin(), files[i]->warnings.end());
      if (files[i]->columns.empty()) continue;
      const auto [group, added] =
          group_of.emplace(Options(*files[i], positions, plans), groups.size());
      if (added) groups.emplace_back(group->first, std::vector<std::size_t>());
      groups[group->second].second.push_back(i);
    }
    for (const auto& [options, members] : groups) {
      builder.AddFiles(members, options, SelectList(*files[members[0]], united, plans));
    }
    return std::move(builder).Finish(std::move(warnings));
  }

 private:
  static std::string Options(const CsvFile& file, const Positions& positions,
                             const std::vector<ColumnPlan>& plans) {
    std::vector<std::string> types;
    for (const CsvColumn& column : file.columns) {
      const auto position = positions.find(column.name);
      types.push_back(fmt::format(
          "{}: '{}'", QuoteName(column.name),
          position == positions.end() ? "VARCHAR" : plans[position->second].stored_type));
    }
    return fmt::format("auto_detect = false, {}, columns = {{{}}}", file.options,
                       fmt::join(types, ", "));
  }

  static std::vector<std::string> SelectList(const CsvFile& file, const CsvColumns& united,
                                             const std::vector<ColumnPlan>& plans) {
    Names present;
    for (const CsvColumn& column : file.columns) present.insert(column.name);
    std::vector<std::string> list;
    for (std::size_t i = 0; i < plans.size(); ++i) {
      const std::string& name = united.columns[i].name;
      list.push_back(fmt::format("{} AS {}", present.contains(name) ? plans[i].expression : "NULL",
                                 QuoteName(name)));
    }
    return list;
  }

  FileMemo<CsvFile> memo_;
};

}  // namespace

std::unique_ptr<TablePlanner> MakeCsvPlanner() { return std::make_unique<CsvPlanner>(); }

}  // namespace foxtail::worker
