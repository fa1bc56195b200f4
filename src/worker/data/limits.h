#pragma once

#include <cstddef>

// docs/data-files.md states these.
namespace foxtail::worker {

inline constexpr std::size_t kMaxTableFiles = 100'000;
inline constexpr std::size_t kMaxTableEntries = 1'000'000;  // Files of any kind, and folders.
inline constexpr int kMaxTableDepth = 32;
inline constexpr std::size_t kMaxTableLayouts = 200;
inline constexpr std::size_t kMaxTableWarnings = 20;
inline constexpr std::size_t kMaxRememberedTables = 50'000;

inline constexpr std::size_t kMaxColumns = 10'000;
inline constexpr std::size_t kMaxCsvRowBytes = 32U << 20;
inline constexpr std::size_t kMaxJsonRecordBytes = 128U << 20;
inline constexpr std::size_t kMaxJsonDepth = 64;
inline constexpr std::size_t kMaxJsonKeys = 100'000;  // Different ones in a file, at all depths.

}  // namespace foxtail::worker
