#pragma once

#include <vector>

#include "frontends/rest/fields.h"
#include "monitoring/series.h"

// The overview's charts, as one list for each quantity.
namespace foxtail::frontends::rest::console {

[[nodiscard]] Json SeriesOf(const std::vector<monitoring::Sample>& samples, Duration step);

// Adds to each point of `series` another gateway's latest by then, unless that is stale.
// Percentiles cannot be added, so the median becomes the gateways' weighted mean, and the 95th
// their highest.
void AddSeries(Json& series, const Json& other);

}  // namespace foxtail::frontends::rest::console
