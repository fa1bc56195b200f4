#pragma once

#include <malloc.h>

namespace foxtail {

// Batches of results are a megabyte or so. By default glibc gives each back to the system, and the
// page faults for the next cost more than filling it. Call this before any thread is started.
inline void KeepFreedBatches() {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 24 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace foxtail
