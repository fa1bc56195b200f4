#include "frontends/rest/console/series.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

namespace foxtail::frontends::rest::console {
namespace {

using monitoring::Sample;

Json Sum(const std::vector<Sample>& own, const std::vector<Sample>& other) {
  Json series = SeriesOf(own, Duration(10));
  AddSeries(series, SeriesOf(other, Duration(10)));
  return series;
}

TEST(SeriesTest, APeerCountsFromItsFirstSampleUntilItsLastIsStale) {
  std::vector<Sample> own;
  for (std::int64_t time = 10; time <= 60; time += 10) own.push_back({time, 1});
  EXPECT_EQ(Sum(own, {{13, 10}, {23, 20}})["sessions"].dump(), "[1,11,21,21,1,1]");
}

TEST(SeriesTest, TheQueueIsSharedAndSoIsNotAdded) {
  const std::vector<Sample> samples = {{.time_millis = 10, .queued_batches = 5}};
  EXPECT_EQ(Sum(samples, samples)["queuedBatches"].dump(), "[5]");
}

TEST(SeriesTest, LatenciesComeFromTheGatewaysThatRanStatements) {
  const auto busy = [](std::int64_t time, double rate, double median) {
    return Sample{.time_millis = time,
                  .statements_per_second = rate,
                  .p50_seconds = median,
                  .p95_seconds = 2 * median};
  };
  const Json sum = Sum({{10}, busy(20, 1, 1), {30}, busy(40, 3, 1)},
                       {{10}, {20}, busy(30, 1, 5), busy(40, 1, 5)});
  EXPECT_EQ(sum["statementsPerSecond"].dump(), "[0.0,1.0,1.0,4.0]");
  EXPECT_EQ(sum["latencyP50Millis"].dump(), "[null,1000.0,5000.0,2000.0]");
  EXPECT_EQ(sum["latencyP95Millis"].dump(), "[null,2000.0,10000.0,10000.0]");
}

}  // namespace
}  // namespace foxtail::frontends::rest::console
