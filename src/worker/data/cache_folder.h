#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/file_descriptor.h"

namespace foxtail::worker {

struct CacheLimits {
  std::uint64_t max_bytes = std::uint64_t{64} << 30;
  // How long an entry stays after its last use, since a query may open it well after it began.
  Duration lifetime = std::chrono::hours(1);
  Duration lifetime_when_full = std::chrono::minutes(5);
};

// Holds what is derived from data files. No entry's path is ever used again, so a query that
// outlasts an entry keeps reading the files it has open, or fails; it never reads other data.
// Thread-safe.
class CacheFolder {
 public:
  struct Entry;
  using EntryPtr = std::shared_ptr<Entry>;

  // `folder` exists. `clock` must outlive this.
  CacheFolder(std::filesystem::path folder, const Clock& clock, CacheLimits limits = {});

  // An entry is a new, empty folder.
  [[nodiscard]] EntryPtr Create();
  [[nodiscard]] static const std::filesystem::path& FolderOf(const Entry& entry);

  // Starts the entry's lifetime anew. False if it has been removed.
  [[nodiscard]] bool Use(Entry& entry);

  // Counts `bytes` more for the entry, making room if need be. False if there is none.
  [[nodiscard]] bool Grow(Entry& entry, std::uint64_t bytes);

  void Remove(Entry& entry);
  // Cheap enough to call for every query.
  void RemoveExpired();
  // For when the disk is full.
  void MakeRoom();

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }
  [[nodiscard]] std::uint64_t max_bytes() const { return limits_.max_bytes; }

 private:
  template <typename Predicate>
  void RemoveIf(Predicate predicate);

  const std::filesystem::path folder_;
  const Clock& clock_;
  const CacheLimits limits_;

  std::mutex mutex_;
  std::vector<EntryPtr> entries_;
  std::uint64_t bytes_ = 0;
  std::uint64_t next_id_ = 0;
  TimePoint last_sweep_;
};

// A file that stands in for a data file which DuckDB cannot read as it is.
struct CachedCopy {
  CacheFolder::EntryPtr entry;  // None if there is no copy.
  std::string path;
};

// Writes the copy of the data file `source`. Unless it is finished, it leaves nothing behind.
// Throws an Error that names `source` if the disk or the cache is full.
class CopyWriter {
 public:
  CopyWriter(CacheFolder& cache, std::string source, std::string_view name);
  CopyWriter(const CopyWriter&) = delete;
  CopyWriter& operator=(const CopyWriter&) = delete;
  ~CopyWriter();

  void Write(std::string_view bytes);
  [[nodiscard]] CachedCopy Finish();

 private:
  void Flush();
  [[noreturn]] void FailWithErrno();

  CacheFolder& cache_;
  std::string source_;
  CachedCopy copy_;
  FileDescriptor file_;
  std::string buffer_;
};

}  // namespace foxtail::worker
