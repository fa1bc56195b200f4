#include "worker/meter.h"

#include <gtest/gtest.h>

#include <thread>

namespace foxtail::worker {
namespace {

TEST(Meter, KeepsThePeakOfWhatIsHeldAtOnce) {
  Meter meter;
  const Meter::Scope scope(meter);
  for (const int bytes : {-1000, 30, 20, -40, 35}) Meter::CountMemory(bytes);
  EXPECT_EQ(meter.peak_memory_bytes(), 50);
}

TEST(Meter, CountsOnlyTheThreadsThatWorkForIt) {
  Meter meter;
  Meter other;
  {
    const Meter::Scope scope(meter);
    std::jthread([] { Meter::CountRead(1000); }).join();
    std::jthread([&] {
      const Meter::Scope helping(meter);
      Meter::CountRead(1);
    }).join();
    {
      const Meter::Scope within(other);
      Meter::CountRead(2);
    }
    Meter::CountRead(4);
  }
  Meter::CountRead(1000);
  EXPECT_EQ(meter.bytes_read(), 7);
  EXPECT_EQ(other.bytes_read(), 0);
}

}  // namespace
}  // namespace foxtail::worker
