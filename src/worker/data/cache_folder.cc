#include "worker/data/cache_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "worker/data/file_error.h"

namespace foxtail::worker {
namespace {

namespace fs = std::filesystem;

constexpr Duration kSweepInterval = std::chrono::minutes(1);
constexpr std::size_t kBufferBytes = 256U << 10;

}  // namespace

// All but `folder` is guarded by the cache's mutex.
struct CacheFolder::Entry {
  fs::path folder;
  TimePoint last_use;
  std::uint64_t bytes = 0;
  bool removed = false;
};

CacheFolder::CacheFolder(fs::path folder, const Clock& clock, CacheLimits limits)
    : folder_(std::move(folder)), clock_(clock), limits_(limits), last_sweep_(clock.Now()) {}

CacheFolder::EntryPtr CacheFolder::Create() {
  const std::lock_guard lock(mutex_);
  auto entry = std::make_shared<Entry>();
  std::error_code error;
  do {
    entry->folder = folder_ / std::to_string(next_id_++);
  } while (!fs::create_directory(entry->folder, error) && !error);
  if (error) {
    throw Error(ErrorKind::kSystem, fmt::format("Cannot write to the cache folder {}: {}",
                                                ShowPath(folder_.native()), error.message()));
  }
  entry->last_use = clock_.Now();
  entries_.push_back(entry);
  return entry;
}

const fs::path& CacheFolder::FolderOf(const Entry& entry) { return entry.folder; }

bool CacheFolder::Use(Entry& entry) {
  const std::lock_guard lock(mutex_);
  entry.last_use = clock_.Now();
  return !entry.removed;
}

bool CacheFolder::Grow(Entry& entry, std::uint64_t bytes) {
  const auto reserve = [&] {
    const std::lock_guard lock(mutex_);
    entry.last_use = clock_.Now();
    if (entry.removed || bytes_ + bytes > limits_.max_bytes) return false;
    entry.bytes += bytes;
    bytes_ += bytes;
    return true;
  };
  if (reserve()) return true;
  MakeRoom();
  return reserve();
}

template <typename Predicate>
void CacheFolder::RemoveIf(Predicate predicate) {
  std::vector<fs::path> folders;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(entries_, [&](const EntryPtr& entry) {
      if (!predicate(*entry)) return false;
      entry->removed = true;
      bytes_ -= entry->bytes;
      folders.push_back(entry->folder);
      return true;
    });
  }
  std::error_code ignored;  // Whatever stays goes with the cache folder itself.
  for (const fs::path& folder : folders) fs::remove_all(folder, ignored);
}

void CacheFolder::Remove(Entry& entry) {
  RemoveIf([&](const Entry& other) { return &other == &entry; });
}

void CacheFolder::RemoveExpired() {
  {
    const std::lock_guard lock(mutex_);
    if (!clock_.Exceeded(last_sweep_, kSweepInterval)) return;
    last_sweep_ = clock_.Now();
  }
  RemoveIf([&](const Entry& entry) { return clock_.Exceeded(entry.last_use, limits_.lifetime); });
}

void CacheFolder::MakeRoom() {
  RemoveIf([&](const Entry& entry) {
    return clock_.Exceeded(entry.last_use, limits_.lifetime_when_full);
  });
}

CopyWriter::CopyWriter(CacheFolder& cache, std::string source, std::string_view name)
    : cache_(cache), source_(std::move(source)) {
  copy_.entry = cache_.Create();
  copy_.path = CacheFolder::FolderOf(*copy_.entry) / name;
  file_ = FileDescriptor(::open(copy_.path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (!file_) FailWithErrno();
}

CopyWriter::~CopyWriter() {
  if (copy_.entry) cache_.Remove(*copy_.entry);
}

void CopyWriter::Write(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= kBufferBytes) Flush();
}

CachedCopy CopyWriter::Finish() {
  Flush();
  return std::exchange(copy_, {});
}

void CopyWriter::Flush() {
  if (!cache_.Grow(*copy_.entry, buffer_.size())) {
    throw FileError(source_,
                    fmt::format("it needs a converted copy, and copies in use fill the cache's {} "
                                "GiB. Try again later, or save it as plain UTF-8 or Parquet",
                                cache_.max_bytes() >> 30),
                    ErrorKind::kLimitExceeded);
  }
  for (std::string_view rest = buffer_; !rest.empty();) {
    const ssize_t written = ::write(file_.get(), rest.data(), rest.size());
    if (written < 0 && errno != EINTR) FailWithErrno();
    if (written > 0) rest.remove_prefix(written);
  }
  buffer_.clear();
}

void CopyWriter::FailWithErrno() {
  const std::string cause = std::generic_category().message(errno);
  cache_.MakeRoom();
  throw FileError(source_,
                  fmt::format("it needs a converted copy, which cannot be written to {}: {}",
                              ShowPath(cache_.path().native()), cause),
                  ErrorKind::kSystem);
}

}  // namespace foxtail::worker
