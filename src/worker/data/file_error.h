#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"

// The wording of errors and warnings about data files.
namespace foxtail::worker {

inline std::string ShowPath(std::string_view path) {
  std::string shown = Printable(path, 1000);
  if (FindInvalidUtf8(shown))
    std::ranges::replace_if(shown, [](char c) { return (c & 0x80) != 0; }, '?');
  return shown;
}

inline std::string ShowValue(std::string_view value) {
  return fmt::format("\"{}\"", Printable(value, 80));
}

inline Error FileError(std::string_view path, std::string_view cause,
                       ErrorKind kind = ErrorKind::kInvalidInput) {
  return Error(kind, fmt::format("Cannot read {}: {}", ShowPath(path), cause));
}

// Takes the cause from errno.
inline Error FileSystemError(std::string_view path) {
  return FileError(path, std::generic_category().message(errno), ErrorKind::kSystem);
}

inline std::string FileWarning(std::string_view path, std::string_view text) {
  return fmt::format("{}: {}", ShowPath(path), text);
}

}  // namespace foxtail::worker
