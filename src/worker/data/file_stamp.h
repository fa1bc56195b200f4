#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstdint>

namespace foxtail::worker {

// Tells one version of a file or folder from another without reading it.
struct FileStamp {
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::chrono::nanoseconds modified{};
  std::chrono::nanoseconds changed{};

  static FileStamp Of(const struct stat& status) {
    const auto since_epoch = [](const timespec& time) {
      return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
    };
    return {status.st_ino, status.st_size, since_epoch(status.st_mtim),
            since_epoch(status.st_ctim)};
  }

  // Whether any later write must give another stamp. File systems keep time in ticks, so what is
  // read within a tick of the last write must not be remembered.
  [[nodiscard]] bool IsSettled() const {
    using std::chrono::milliseconds;
    const bool coarse = changed % std::chrono::seconds(1) == changed.zero();
    const auto age = std::chrono::system_clock::now().time_since_epoch() - changed;
    return std::chrono::abs(age) > milliseconds(coarse ? 2000 : 20);
  }

  bool operator==(const FileStamp&) const = default;
};

}  // namespace foxtail::worker
