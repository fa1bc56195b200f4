#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "tables/disk.h"

namespace foxtail::tables {

enum class Mode : std::uint8_t { kAppend, kOverwrite, kCreate, kReplace };

// What a write will do when it commits.
struct Intent {
  std::string user;
  std::string table;
  Mode mode;
  SchemaPtr schema;  // That of its segments.
};

// The tables, and who may use them. Names are matched in any case. A change is atomic, and durable
// once its call returns; reads never wait for one. Thread-safe. Failures throw Error.
class Catalog {
 public:
  struct Options {
    std::filesystem::path folder;  // Empty to keep everything in memory.
    std::int64_t quota_bytes;
    Duration snapshot_timeout{};
  };

  Catalog(const Options& options, const Clock& clock);

  [[nodiscard]] const Quota& quota() const { return quota_; }

  [[nodiscard]] std::vector<TablePtr> ListAll() const;
  // Those that the user may read.
  [[nodiscard]] std::vector<TablePtr> List(const std::string& user) const;
  [[nodiscard]] TablePtr Get(const std::string& user, const std::string& name,
                             Access access = Access::kRead) const;

  // With an empty `id`, the latest. With `keep`, it can be read again after an overwrite, until it
  // has not been for the timeout or its space is needed.
  [[nodiscard]] Snapshot Read(const std::string& user, const std::string& name,
                              const std::string& id, bool keep);

  // Throws if a write of data with this schema could not commit now.
  [[nodiscard]] Intent Prepare(const std::string& user, const std::string& name, Mode mode,
                               const arrow::Schema& given) const;
  // No table has it yet.
  [[nodiscard]] Segment::Ptr NewSegment(const SchemaPtr& schema,
                                        const std::function<BatchPtr()>& next);
  TablePtr Commit(const Intent& intent, const std::string& write,
                  const std::vector<Segment::Ptr>& segments);
  [[nodiscard]] std::optional<Table::Commit> FindCommit(const std::string& write) const;

  void Drop(const std::string& user, const std::string& name);
  TablePtr Rename(const std::string& user, const std::string& name, const std::string& new_name);
  using Users = std::optional<std::vector<std::string>>;  // None for no change.
  TablePtr Share(const std::string& user, const std::string& name, const Users& readers,
                 const Users& writers);

  // Frees overwritten rows that have timed out. Call it regularly.
  void Sweep();

 private:
  // Rows that jobs are reading: those of one table, from one overwrite to the next.
  struct Lease {
    TimePoint last_used;
    TablePtr overwritten;  // Null while they are the table's.
  };
  using Generation = std::pair<std::string, std::int64_t>;  // Table::id and base_version.

  [[nodiscard]] TablePtr Find(const std::string& name) const;
  [[nodiscard]] TablePtr CheckWritable(const std::string& user, const std::string& name,
                                       Mode mode) const;
  TablePtr Publish(const TablePtr& before, Table after);
  bool Reclaim();

  const Clock& clock_;
  const Duration snapshot_timeout_;
  Quota quota_;

  std::mutex changing_;  // Held for a whole change, and taken before `mutex_`.
  Disk disk_;

  mutable std::mutex mutex_;
  std::map<std::string, TablePtr, LessIgnoreCase> tables_;
  std::map<Generation, Lease> leases_;
};

}  // namespace foxtail::tables
