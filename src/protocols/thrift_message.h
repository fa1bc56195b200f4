#pragma once

#include <cstddef>
#include <string_view>

namespace foxtail::protocols {

inline constexpr std::size_t kMaxThriftDepth = 16;
inline constexpr std::size_t kMaxThriftValues = 100'000;

// The size of the strict binary Thrift call that `bytes` starts with, or 0 if more is needed to
// tell. Throws Error if it is malformed, longer than `max_bytes`, nested deeper than
// kMaxThriftDepth or made of more than kMaxThriftValues values. Allocates nothing, so that a size
// which a peer merely claims costs no memory; a call that passes is safe to give to Thrift.
[[nodiscard]] std::size_t MeasureThriftCall(std::string_view bytes, std::size_t max_bytes);

}  // namespace foxtail::protocols
