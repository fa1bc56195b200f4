#include "frontends/rest/console/series.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace foxtail::frontends::rest::console {
namespace {

using monitoring::Sample;

constexpr const char* kRate = "statementsPerSecond";
constexpr const char* kMedian = "latencyP50Millis";
constexpr const char* kTail = "latencyP95Millis";

// Further digits would double the answer, which a page asks for every few seconds.
double Rounded(double value) { return std::round(value * 1000) / 1000; }

Json Millis(const std::optional<double>& seconds) {
  return seconds ? Json(Rounded(*seconds * 1000)) : Json();
}

void AddPoint(Json& series, std::size_t at, const Json& other, std::size_t theirs) {
  const double own_rate = series[kRate][at];
  const double their_rate = other.at(kRate).at(theirs);
  if (const Json& median = other.at(kMedian).at(theirs); !median.is_null()) {
    Json& own = series[kMedian][at];
    const double share = own.is_null() || own_rate == 0 ? 1 : their_rate / (own_rate + their_rate);
    own = Rounded(std::lerp(own.is_null() ? 0 : own.get<double>(), median.get<double>(), share));
  }
  series[kTail][at] = std::max(series[kTail][at], other.at(kTail).at(theirs));  // Null is least.
  for (const char* name : {"sessions", "runningOperations", "engines"}) {
    Json& own = series[name][at];
    own = own.get<std::int64_t>() + other.at(name).at(theirs).get<std::int64_t>();
  }
  for (const char* name : {kRate, "failuresPerSecond"}) {
    Json& own = series[name][at];
    own = Rounded(own.get<double>() + other.at(name).at(theirs).get<double>());
  }
}

}  // namespace

Json SeriesOf(const std::vector<Sample>& samples, Duration step) {
  const auto each = [&](Json (*value)(const Sample&)) {
    Json values = Json::array();
    for (const Sample& sample : samples) values.push_back(value(sample));
    return values;
  };
  return {{"stepMillis", step.count()},
          {"times", each([](const Sample& s) { return Json(s.time_millis); })},
          {"sessions", each([](const Sample& s) { return Json(s.sessions); })},
          {"runningOperations", each([](const Sample& s) { return Json(s.running_operations); })},
          {"engines", each([](const Sample& s) { return Json(s.engines); })},
          {"queuedBatches", each([](const Sample& s) {
             return s.queued_batches ? Json(*s.queued_batches) : Json();
           })},
          {kRate, each([](const Sample& s) { return Json(Rounded(s.statements_per_second)); })},
          {"failuresPerSecond",
           each([](const Sample& s) { return Json(Rounded(s.failures_per_second)); })},
          {kMedian, each([](const Sample& s) { return Millis(s.p50_seconds); })},
          {kTail, each([](const Sample& s) { return Millis(s.p95_seconds); })}};
}

void AddSeries(Json& series, const Json& other) {
  const std::vector<std::int64_t> own_times = series["times"];
  const std::vector<std::int64_t> times = other.at("times");
  const std::int64_t step = other.at("stepMillis");
  for (std::size_t at = 0; at < own_times.size(); ++at) {
    const auto after = std::ranges::upper_bound(times, own_times[at]);
    if (after == times.begin() || own_times[at] - after[-1] > 2 * step) continue;
    AddPoint(series, at, other, after - times.begin() - 1);
  }
}

}  // namespace foxtail::frontends::rest::console
