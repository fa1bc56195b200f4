#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frontends/rest/fields.h"
#include "gateway/operation_report.h"

// The gateway's objects as the console's. `instance` is this gateway's.
namespace foxtail::frontends::rest::console {

// By gateway::OperationKind.
inline constexpr std::string_view kOperationKinds[] = {"launch", "statement", "listing", "relayed"};

// Null unless it is a web page's, since a page will link to it.
[[nodiscard]] Json UrlOrNull(const std::string& url);

// These two are redacted. The first has only the start of each long text.
[[nodiscard]] Json OperationSummary(const gateway::OperationReport& report,
                                    const std::string& instance);
[[nodiscard]] Json OperationDetail(const gateway::OperationReport& report,
                                   const std::optional<engines::Progress>& progress,
                                   const std::string& instance);

[[nodiscard]] Json ProgressOf(const std::optional<engines::Progress>& progress);
[[nodiscard]] Json FailureOf(const Error& error, const std::string& message);

// `next` is the position after `lines`, which are redacted here.
[[nodiscard]] Json LogChunk(std::vector<std::string> lines, std::int64_t next, bool more = false);

[[nodiscard]] Json ColumnsOf(const arrow::Schema& schema);

}  // namespace foxtail::frontends::rest::console
