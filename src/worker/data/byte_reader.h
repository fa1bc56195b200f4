#pragma once

#include <zlib.h>

#include <functional>
#include <memory>
#include <string>

namespace foxtail::worker {

using CheckCancelled = std::function<void()>;

// Reads a regular file in pieces, and unpacks it if it is gzipped, whatever its name. Failures,
// damaged and truncated gzip among them, throw an Error that names the file.
class ByteReader {
 public:
  ByteReader(std::string path, CheckCancelled check_cancelled);

  // Adds the next piece to `bytes`. False at the end of the file.
  bool AppendTo(std::string& bytes);

  [[nodiscard]] bool gzipped() const;

 private:
  std::string path_;
  CheckCancelled check_cancelled_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

}  // namespace foxtail::worker
