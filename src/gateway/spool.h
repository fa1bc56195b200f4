#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/file_descriptor.h"

namespace foxtail::gateway {

// The folder and the disk space that all spools share.
struct SpoolSpace {
  std::filesystem::path folder;
  std::int64_t max_bytes = 0;
  std::atomic<std::int64_t> used_bytes{0};
};

// An append-only file with no name, so nothing is left however the process ends. For one thread at
// a time. Failures throw an Error that names the limit or the disk's complaint.
class Spool {
 public:
  struct Extent {
    std::int64_t offset = 0;
    std::size_t size = 0;
  };

  // `space` must outlive the spool.
  Spool(SpoolSpace& space, std::int64_t max_bytes);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool() { space_.used_bytes -= size_; }

  [[nodiscard]] Extent Append(std::string_view bytes);
  [[nodiscard]] std::string Read(const Extent& extent) const;

 private:
  SpoolSpace& space_;
  std::int64_t max_bytes_;
  FileDescriptor file_;
  std::int64_t size_ = 0;
};

}  // namespace foxtail::gateway
