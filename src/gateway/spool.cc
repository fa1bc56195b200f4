#include "gateway/spool.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdlib>

#include "base/error.h"
#include "gateway/settings.h"

namespace foxtail::gateway {

Spool::Spool(SpoolSpace& space, std::int64_t max_bytes) : space_(space), max_bytes_(max_bytes) {
  std::string name = space.folder / "result-XXXXXX";
  file_ = FileDescriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!file_) throw Error::FromErrno("cannot create a file in " + space.folder.string());
  unlink(name.c_str());
}

Spool::Extent Spool::Append(std::string_view bytes) {
  const Extent extent{.offset = size_, .size = bytes.size()};
  size_ += std::ssize(bytes);
  const std::int64_t all_spools = space_.used_bytes += std::ssize(bytes);
  if (size_ > max_bytes_) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("it is larger than {} bytes ({})", max_bytes_, kRewindLimit.key()));
  }
  if (all_spools > space_.max_bytes) {
    throw Error(ErrorKind::kLimitExceeded, fmt::format("open results fill {} bytes ({})",
                                                       space_.max_bytes, kMaxRewindTotal.key()));
  }
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    if (written < 0) throw Error::FromErrno("cannot write in " + space_.folder.string());
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return extent;
}

std::string Spool::Read(const Extent& extent) const {
  std::string bytes(extent.size, '\0');
  if (pread(file_.get(), bytes.data(), bytes.size(), extent.offset) != std::ssize(bytes)) {
    throw Error::FromErrno("Cannot read a result back from " + space_.folder.string());
  }
  return bytes;
}

}  // namespace foxtail::gateway
