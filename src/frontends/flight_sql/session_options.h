#pragma once

#include <arrow/flight/types.h>

#include "frontends/flight_sql/visit.h"

// Flight's session options: `catalog`, `schema`, and the session's settings.
namespace foxtail::frontends::flight_sql {

// The result has no room for a reason, so a request for a single option throws its Error instead.
[[nodiscard]] arrow::flight::SetSessionOptionsResult SetOptions(
    Visit& visit, const arrow::flight::SetSessionOptionsRequest& request);

[[nodiscard]] arrow::flight::GetSessionOptionsResult GetOptions(Visit& visit);

}  // namespace foxtail::frontends::flight_sql
