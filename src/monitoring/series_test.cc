#include "monitoring/series.h"

#include <gmock/gmock.h>

namespace foxtail::monitoring {
namespace {

using namespace std::chrono_literals;
using ::testing::DoubleNear;
using ::testing::Gt;
using ::testing::IsEmpty;
using ::testing::Lt;
using ::testing::Optional;
using ::testing::SizeIs;

class SeriesTest : public ::testing::Test {
 protected:
  Sample SampleAfter(Duration time) {
    clock_.Advance(time);
    series_.Add({.time_millis = clock_.Now().time_since_epoch() / 1ms});
    return series_.After(0).back();
  }

  ManualClock clock_;
  Series series_{clock_};
};

TEST_F(SeriesTest, GivesRatesAndPercentilesOfTheStatementsSinceTheLastSample) {
  for (int i = 1; i <= 100; ++i) series_.NoteStatement(i * 1ms, i <= 10);
  const Sample busy = SampleAfter(5s);
  EXPECT_EQ(busy.statements_per_second, 20);
  EXPECT_EQ(busy.failures_per_second, 2);
  EXPECT_THAT(busy.p50_seconds, Optional(DoubleNear(0.050, 0.050 * 0.025)));
  EXPECT_THAT(busy.p95_seconds, Optional(DoubleNear(0.095, 0.095 * 0.025)));

  const Sample idle = SampleAfter(5s);
  EXPECT_EQ(idle.statements_per_second, 0);
  EXPECT_EQ(idle.failures_per_second, 0);
  EXPECT_EQ(idle.p50_seconds, std::nullopt);
}

TEST_F(SeriesTest, TakesTimesBeyondBothEndsOfItsScale) {
  series_.NoteStatement(0ns, false);
  series_.NoteStatement(1000h, false);
  const Sample sample = SampleAfter(1s);
  EXPECT_THAT(sample.p50_seconds, Optional(Lt(20e-6)));
  EXPECT_THAT(sample.p95_seconds, Optional(Gt(86'400)));
}

TEST_F(SeriesTest, KeepsOnlyTheLatestAndGivesThoseAfterATime) {
  for (int i = 0; i < 1000; ++i) SampleAfter(1ms);
  ASSERT_THAT(series_.After(0), SizeIs(Series::kMaxSamples));
  EXPECT_EQ(series_.After(0).front().time_millis, 281);
  EXPECT_THAT(series_.After(998), SizeIs(2));
  EXPECT_THAT(series_.After(1000), IsEmpty());
}

TEST_F(SeriesTest, StaysInOrderWhenTheSystemsClockIsSetBack) {
  series_.Add({.time_millis = 5000});
  series_.Add({.time_millis = 10, .sessions = 7});
  ASSERT_THAT(series_.After(5000), SizeIs(1));
  EXPECT_EQ(series_.After(5000).front().sessions, 7);
}

}  // namespace
}  // namespace foxtail::monitoring
