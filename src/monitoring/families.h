#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <string>

// Shorter ways to declare a metric.
namespace foxtail::monitoring {

using Counters = prometheus::Family<prometheus::Counter>;
using Gauges = prometheus::Family<prometheus::Gauge>;
using Histograms = prometheus::Family<prometheus::Histogram>;

inline Counters& AddCounters(prometheus::Registry& registry, const std::string& name,
                             const std::string& help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

inline Gauges& AddGauges(prometheus::Registry& registry, const std::string& name,
                         const std::string& help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

inline Histograms& AddHistograms(prometheus::Registry& registry, const std::string& name,
                                 const std::string& help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
}

// One without labels.
template <typename Number>
void AddGauge(prometheus::Registry& registry, const std::string& name, const std::string& help,
              Number value) {
  AddGauges(registry, name, help).Add({}, static_cast<double>(value));
}

}  // namespace foxtail::monitoring
