#pragma once

#include <string>

#include "batches/batch.h"
#include "frontends/rest/fields.h"
#include "gateway/directory.h"

// Batches, sessions and operations as Kyuubi's objects. `instance` is this gateway's.
namespace foxtail::frontends::rest {

// Null for an empty one.
[[nodiscard]] Json OrNull(const std::string& text);
// Those that differ from its defaults, with secrets redacted.
[[nodiscard]] Json ClientsSettings(const gateway::SessionSettings& settings);

[[nodiscard]] Json BatchData(const batches::Batch& batch);

// Secrets among the settings are redacted.
[[nodiscard]] Json SessionData(const gateway::SessionView& view, const std::string& instance);
[[nodiscard]] Json SessionData(const batches::Batch& batch);
[[nodiscard]] Json SessionEventFrom(const Json& session_data, int client_version);

[[nodiscard]] Json OperationData(const gateway::Session& session, gateway::Operation& operation,
                                 const std::string& instance);
[[nodiscard]] Json OperationData(const batches::Batch& batch);
[[nodiscard]] Json OperationEventFrom(Json operation_data);

}  // namespace foxtail::frontends::rest
