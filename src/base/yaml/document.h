#pragma once

#include <yaml-cpp/yaml.h>

#include <string>

namespace foxtail {

inline constexpr char kExpectedPair[] = "expected `key: value`, with a space after the colon";

// The only document of `typed`, or a null node if there is none. Refuses what yaml-cpp would
// misread or never finish reading. Throws YAML::Exception, whose `msg` is for the user.
[[nodiscard]] YAML::Node LoadOnlyDocument(const std::string& typed);

}  // namespace foxtail
