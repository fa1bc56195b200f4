#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "worker/data/cache_folder.h"
#include "worker/data/table_files.h"

namespace foxtail::worker {

// Remembers what was learnt by reading each of a table's files, so that a new or changed file
// costs only its own reading. `Facts` has a CachedCopy called `copy`. Not thread-safe.
template <typename Facts>
class FileMemo {
 public:
  // The facts of each file, valid until the next call. Calls `inspect(path)` for those it lacks,
  // and keeps what it has if that throws.
  template <typename Inspect>
  std::vector<const Facts*> Update(const TableFiles& table, CacheFolder& cache, Inspect inspect) {
    std::erase_if(known_, [&](const auto& known) {
      return !std::ranges::binary_search(table.files, known.first, {}, &DataFile::path);
    });
    std::vector<const Facts*> all;
    all.reserve(table.files.size());
    for (const DataFile& file : table.files) {
      Known& known = known_[file.path];
      if (!known.lasting || known.stamp != file.stamp ||
          (known.facts.copy.entry && !cache.Use(*known.facts.copy.entry))) {
        const bool lasting = file.stamp.IsSettled();
        known = {inspect(file.path), file.stamp, lasting};
      }
      all.push_back(&known.facts);
    }
    return all;
  }

 private:
  struct Known {
    Facts facts;
    FileStamp stamp;
    bool lasting = false;
  };

  std::map<std::string, Known> known_;
};

template <typename Facts>
std::vector<CachedCopy> CopiesOf(const std::vector<const Facts*>& files) {
  std::vector<CachedCopy> copies;
  copies.reserve(files.size());
  for (const Facts* file : files) copies.push_back(file->copy);
  return copies;
}

}  // namespace foxtail::worker
