// Any bytes, as a CSV or JSON file, either fail with an Error or give SQL that DuckDB can run.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "base/error.h"
#include "worker/data/test_folder.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const bool json = bytes.starts_with('{') || bytes.starts_with('[');
  foxtail::worker::TestFolder folder;
  folder.Write(json ? "t.json" : "t.csv", bytes);
  try {
    foxtail::worker::TestFolder::Query(folder.Scan("t").sql);
  } catch (const foxtail::Error& error) {
    // DuckDB is left to find a key that one object has twice.
    const bool twice = std::string_view(error.what()).find("duplicate key") != std::string::npos;
    if (error.kind() == foxtail::ErrorKind::kSql && !twice) {
      std::cerr << error.what() << '\n';
      std::abort();
    }
  }
  return 0;
}
