#include "worker/data/byte_reader.h"

#include <fcntl.h>
#include <unistd.h>

#include <new>
#include <utility>

#include "worker/data/file_error.h"

namespace foxtail::worker {
namespace {

constexpr unsigned kPieceBytes = 64U << 10;

gzFile Open(const std::string& path) {
  // O_NONBLOCK, in case a pipe has taken the file's place since it was listed.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) throw FileSystemError(path);
  gzFile file = gzdopen(descriptor, "rb");
  if (file == nullptr) {
    ::close(descriptor);
    throw std::bad_alloc();
  }
  return file;
}

}  // namespace

ByteReader::ByteReader(std::string path, CheckCancelled check_cancelled)
    : path_(std::move(path)),
      check_cancelled_(std::move(check_cancelled)),
      file_(Open(path_), gzclose) {}

bool ByteReader::AppendTo(std::string& bytes) {
  check_cancelled_();
  const std::size_t old_size = bytes.size();
  bytes.resize(old_size + kPieceBytes);
  const int count = gzread(file_.get(), &bytes[old_size], kPieceBytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw FileSystemError(path_);
  if (status == Z_BUF_ERROR) {
    throw FileError(path_, "its gzip data is cut short. Copy the file again");
  }
  if (status != Z_OK) throw FileError(path_, "its gzip data is damaged. Copy the file again");
  bytes.resize(old_size + count);
  return count > 0;
}

bool ByteReader::gzipped() const { return gzdirect(file_.get()) == 0; }

}  // namespace foxtail::worker
