#pragma once

#include <exception>

#include "frontends/rest/request.h"
#include "security/audit.h"

namespace foxtail::frontends::rest {

// Records a request that is an administrator's, changes a batch or a stored table, or was refused.
// `failure` is null if it was served. Sessions and statements are for the gateway to record.
void Audit(security::AuditLog& log, Request& request, const std::exception* failure);

}  // namespace foxtail::frontends::rest
