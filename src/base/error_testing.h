#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.h"

namespace foxtail {

// For EXPECT_THAT on a callable: it throws an Error whose message holds `text`.
inline auto FailsWith(const std::string& text) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text));
}

}  // namespace foxtail
