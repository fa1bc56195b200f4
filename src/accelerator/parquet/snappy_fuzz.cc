// The first two bytes are the size that the page's header promises, and the rest are the block.

#include <vector>

#include "accelerator/parquet/cursor.h"
#include "accelerator/parquet/snappy.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace parquet = foxtail::accelerator::parquet;
  if (size < 2) return 0;
  const std::size_t promised = data[0] + std::size_t{256} * data[1];
  std::vector<char> in(data + 2, data + size);
  in.resize(in.size() + parquet::kPadding);
  in.shrink_to_fit();
  std::vector<char> out(promised + parquet::kPadding);
  try {
    parquet::DecompressSnappy({in.data(), size - 2}, {out.data(), promised});
  } catch (const parquet::Corrupt&) {
    return 0;
  }
  return 0;
}
