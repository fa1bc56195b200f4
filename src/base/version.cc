#include "base/version.h"

namespace foxtail {

std::string_view Version() { return FOXTAIL_VERSION; }

}  // namespace foxtail
