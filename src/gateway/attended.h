#pragma once

#include "engines/engine.h"
#include "gateway/operation.h"
#include "gateway/session.h"

namespace foxtail::gateway {

// Executes a statement, and tells the operation where it runs and whether that engine dies under
// it. The attachment is held for as long as the engine has rows to give, which `operation` must
// outlive.
[[nodiscard]] engines::Result ExecuteAttended(Session::Attachment engine,
                                              const engines::Statement& statement,
                                              Operation& operation);

}  // namespace foxtail::gateway
