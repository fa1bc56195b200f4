#pragma once

#include <optional>
#include <string_view>

#include "base/error.h"

// The `reason` of foxtail_refusals_total. Each is a fixed word, which docs/monitoring.md explains.
namespace foxtail::monitoring {

// For a session, an operation or a batch that was never begun.
[[nodiscard]] std::string_view ReasonForRefusal(const Error& error);

[[nodiscard]] std::string_view ReasonForLogin(const Error& error);

// For an operation that began and failed. None unless it was, in effect, refused.
[[nodiscard]] std::optional<std::string_view> ReasonForFailure(const Error& error);

}  // namespace foxtail::monitoring
