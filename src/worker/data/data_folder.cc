#include "worker/data/data_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "base/clock.h"
#include "worker/data/cache_folder.h"
#include "worker/data/file_error.h"
#include "worker/data/folder_index.h"
#include "worker/data/limits.h"
#include "worker/data/table_files.h"
#include "worker/data/table_planner.h"

namespace foxtail::worker {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kCancelCheckInterval{50};

std::unique_ptr<TablePlanner> MakePlanner(FileFormat format) {
  if (format == FileFormat::kParquet) return MakeParquetPlanner();
  return format == FileFormat::kCsv ? MakeCsvPlanner() : MakeJsonPlanner();
}

// One table, and the outcome for the version of its files that was last asked for. Thread-safe:
// one statement plans, and the others wait for its result.
class Table {
 public:
  TableScan Scan(TableFiles files, CacheFolder& cache, const ScanHost& host) {
    const Turn turn(*this, host);
    const auto use = [&](const CacheFolder::EntryPtr& entry) { return cache.Use(*entry); };
    if (!lasting_ || files != files_ || !std::ranges::all_of(planned_.entries, use)) {
      Plan(std::move(files), cache, host);
    }
    if (failure_) throw Error(*failure_);
    return planned_.scan;
  }

 private:
  // A lock that a cancelled statement stops waiting for.
  class Turn {
   public:
    Turn(Table& table, const ScanHost& host) : table_(table) {
      std::unique_lock lock(table.mutex_);
      while (!table.freed_.wait_for(lock, kCancelCheckInterval, [&] { return !table.busy_; })) {
        host.check_cancelled();
      }
      table.busy_ = true;
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      const std::lock_guard lock(table_.mutex_);
      table_.busy_ = false;
      table_.freed_.notify_all();
    }

   private:
    Table& table_;
  };

  void Plan(TableFiles files, CacheFolder& cache, const ScanHost& host) {
    if (!planner_ || files.format != files_.format) planner_ = MakePlanner(files.format);
    files_ = std::move(files);
    lasting_ = false;
    planned_ = {};
    failure_.reset();
    const bool settled = std::ranges::all_of(files_.files, &FileStamp::IsSettled, &DataFile::stamp);
    try {
      planned_ = planner_->Plan(files_, cache, host);
    } catch (const Error& error) {
      // Only a fault in the files is sure to recur; a full disk or a cancellation is not.
      if (error.kind() != ErrorKind::kInvalidInput) throw;
      failure_ = error;
    }
    lasting_ = settled;
  }

  std::mutex mutex_;
  std::condition_variable freed_;
  bool busy_ = false;

  // These belong to whoever has the turn.
  std::unique_ptr<TablePlanner> planner_;
  TableFiles files_;
  bool lasting_ = false;
  PlannedScan planned_;
  std::optional<Error> failure_;
};

}  // namespace

struct DataFolder::State {
  State(fs::path data_root, fs::path cache_folder)
      : root(std::move(data_root)), index(root), cache(std::move(cache_folder), clock) {}

  [[nodiscard]] bool AnyIsTable(const FolderIndex::Paths& paths) const {
    return std::ranges::any_of(paths, [&](const fs::path& path) { return IsTable(root, path); });
  }

  std::shared_ptr<Table> TableAt(const std::string& path) {
    const std::lock_guard lock(mutex);
    if (tables.size() >= kMaxRememberedTables && !tables.contains(path)) tables.clear();
    std::shared_ptr<Table>& table = tables[path];
    if (!table) table = std::make_shared<Table>();
    return table;
  }

  const fs::path root;
  FolderIndex index;
  SteadyClock clock;
  CacheFolder cache;
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<Table>> tables;
};

DataFolder::DataFolder(fs::path root, fs::path cache)
    : state_(std::make_unique<State>(std::move(root), std::move(cache))) {}

DataFolder::~DataFolder() = default;

std::vector<std::string> DataFolder::Databases() const { return state_->index.Databases(); }

std::vector<std::string> DataFolder::Tables(std::string_view database) const {
  std::vector<std::string> names;
  for (const auto& [name, claimants] : state_->index.Tables(database)) {
    if (state_->AnyIsTable(claimants)) names.push_back(name);
  }
  return names;
}

bool DataFolder::HasDatabase(std::string_view database) const {
  return state_->index.HasDatabase(database);
}

bool DataFolder::HasTable(std::string_view database, std::string_view table) const {
  return state_->AnyIsTable(state_->index.Claimants(database, table));
}

std::optional<TableScan> DataFolder::Scan(std::string_view database, std::string_view table,
                                          const ScanHost& host) {
  FolderIndex::Paths claimants = state_->index.Claimants(database, table);
  if (claimants.size() > 1) {
    std::erase_if(claimants, [&](const fs::path& path) { return !IsTable(state_->root, path); });
  }
  if (claimants.empty()) return std::nullopt;
  if (claimants.size() > 1) {
    throw FileError(claimants[0].native(),
                    fmt::format("{} claims the same table name. Rename one of them",
                                ShowPath(claimants[1].native())));
  }
  TableFiles files = FindTableFiles(state_->root, claimants[0], host.check_cancelled);
  if (files.files.empty()) return std::nullopt;
  state_->cache.RemoveExpired();
  return state_->TableAt(claimants[0])->Scan(std::move(files), state_->cache, host);
}

}  // namespace foxtail::worker
