#include "worker/metering.h"

#include <cstdint>
#include <duckdb/common/allocator.hpp>
#include <duckdb/common/local_file_system.hpp>
#include <duckdb/common/virtual_file_system.hpp>
#include <duckdb/main/config.hpp>
#include <string>
#include <utility>

#include "worker/meter.h"

namespace foxtail::worker {
namespace {

using duckdb::Allocator;
using duckdb::data_ptr_t;
using duckdb::idx_t;
using duckdb::PrivateAllocatorData;

data_ptr_t Allocate(PrivateAllocatorData* data, idx_t size) {
  data_ptr_t memory = Allocator::DefaultAllocate(data, size);
  if (memory != nullptr) Meter::CountMemory(static_cast<std::int64_t>(size));
  return memory;
}

void Free(PrivateAllocatorData* data, data_ptr_t memory, idx_t size) {
  Allocator::DefaultFree(data, memory, size);
  Meter::CountMemory(-static_cast<std::int64_t>(size));
}

data_ptr_t Reallocate(PrivateAllocatorData* data, data_ptr_t memory, idx_t old_size, idx_t size) {
  data_ptr_t moved = Allocator::DefaultReallocate(data, memory, old_size, size);
  if (moved != nullptr) {
    Meter::CountMemory(static_cast<std::int64_t>(size) - static_cast<std::int64_t>(old_size));
  }
  return moved;
}

class MeteredFiles final : public duckdb::LocalFileSystem {
 public:
  explicit MeteredFiles(const std::string& spill_folder) : spill_prefix_(spill_folder + '/') {}

  void Read(duckdb::FileHandle& file, void* buffer, std::int64_t size, idx_t location) override {
    LocalFileSystem::Read(file, buffer, size, location);
    Count(file, size);
  }

  std::int64_t Read(duckdb::FileHandle& file, void* buffer, std::int64_t size) override {
    const std::int64_t got = LocalFileSystem::Read(file, buffer, size);
    Count(file, got);
    return got;
  }

 private:
  void Count(const duckdb::FileHandle& file, std::int64_t bytes) const {
    if (!file.path.starts_with(spill_prefix_)) Meter::CountRead(bytes);
  }

  const std::string spill_prefix_;
};

}  // namespace

void InstallMetering(duckdb::DBConfig& config) {
  config.allocator = duckdb::make_uniq<Allocator>(Allocate, Free, Reallocate, nullptr);
  config.file_system = duckdb::make_uniq<duckdb::VirtualFileSystem>(
      duckdb::make_uniq<MeteredFiles>(config.options.temporary_directory));
}

}  // namespace foxtail::worker
