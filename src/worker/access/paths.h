#pragma once

#include <string>
#include <vector>

#include "security/access/rules.h"
#include "worker/file_access.h"

namespace foxtail::worker {

// Throws Error unless the rules let their user read `path`: an absolute file, folder or pattern,
// which stands for `files` or else for itself.
void CheckPathRead(const security::access::Rules& rules, const FileAccess& access,
                   const std::string& path, const std::vector<std::string>& files);

}  // namespace foxtail::worker
