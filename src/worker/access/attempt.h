#pragma once

#include "worker/access/fence.h"

namespace foxtail::worker {

// Gives NULL for a row on which `expression` fails, since the error could show a hidden value.
// Unlike with TRY alone, no optimizer can lift a part out of it, to fail elsewhere.
[[nodiscard]] ExpressionPtr NullOnFailure(ExpressionPtr expression);

}  // namespace foxtail::worker
