#pragma once

#include <atomic>
#include <cstdint>

namespace foxtail::worker {

// What one statement costs. A thread enters the meter of the statement that it works for, and what
// it then allocates, frees and reads is counted there. Thread-safe.
class Meter {
 public:
  class Scope {
   public:
    explicit Scope(Meter& meter) { meter.Enter(); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { Leave(); }
  };

  // Pairs of these may nest, and the outermost counts: the work within is done on its behalf. That
  // meter must outlast what is counted in it.
  void Enter();
  static void Leave();

  // For the calling thread's meter, if it has one. Memory that is freed is negative.
  static void CountMemory(std::int64_t bytes);
  static void CountRead(std::int64_t bytes);

  [[nodiscard]] std::int64_t peak_memory_bytes() const { return peak_memory_bytes_; }
  [[nodiscard]] std::int64_t bytes_read() const { return bytes_read_; }

 private:
  std::atomic<std::int64_t> memory_bytes_{0};
  std::atomic<std::int64_t> peak_memory_bytes_{0};
  std::atomic<std::int64_t> bytes_read_{0};
};

}  // namespace foxtail::worker
