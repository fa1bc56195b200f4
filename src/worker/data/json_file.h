#pragma once

#include <string>
#include <vector>

#include "worker/data/byte_reader.h"
#include "worker/data/cache_folder.h"
#include "worker/data/json_shape.h"

namespace foxtail::worker {

// One version of a JSON file, read to its end.
struct JsonFile {
  JsonShape records;
  CachedCopy copy;      // In plain UTF-8, if the file is not.
  std::string options;  // For read_json to read the copy, or else the file, without guessing.
  std::vector<std::string> warnings;
};

// The file holds one array of objects, or objects one after another. Otherwise this throws an
// Error that names the line.
[[nodiscard]] JsonFile InspectJsonFile(const std::string& path, CacheFolder& cache,
                                       const CheckCancelled& check_cancelled);

}  // namespace foxtail::worker
