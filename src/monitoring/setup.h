#pragma once

#include "base/log_style.h"
#include "base/settings/setting.h"
#include "base/sockets.h"

// What `foxtail serve` takes from this folder's settings as it starts.
namespace foxtail::monitoring {

[[nodiscard]] LogStyle LogStyleOf(const Settings& settings);

// For each of Kyuubi's settings that asks for metrics somewhere else. `rest` is where they are.
void WarnAboutReporters(const Settings& settings, const Endpoint& rest);

}  // namespace foxtail::monitoring
