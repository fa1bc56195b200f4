#include "worker/meter.h"

#include <algorithm>

namespace foxtail::worker {
namespace {

thread_local Meter* current = nullptr;
thread_local int depth = 0;

}  // namespace

void Meter::Enter() {
  if (depth++ == 0) current = this;
}

void Meter::Leave() {
  if (--depth == 0) current = nullptr;
}

void Meter::CountMemory(std::int64_t bytes) {
  if (current == nullptr) return;
  std::int64_t before = current->memory_bytes_;
  std::int64_t after = 0;
  do {
    // A statement also frees what is not its own, as when it makes a neighbour spill.
    after = std::max<std::int64_t>(before + bytes, 0);
  } while (!current->memory_bytes_.compare_exchange_weak(before, after));
  std::int64_t peak = current->peak_memory_bytes_;
  while (after > peak && !current->peak_memory_bytes_.compare_exchange_weak(peak, after)) {
  }
}

void Meter::CountRead(std::int64_t bytes) {
  if (current != nullptr) current->bytes_read_ += bytes;
}

}  // namespace foxtail::worker
