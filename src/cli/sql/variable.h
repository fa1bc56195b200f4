#pragma once

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <string>

// For choosing among the places where a client's option may be given.
namespace foxtail::cli {

// Of the environment; empty if it is not set.
[[nodiscard]] inline std::string Variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one.
  return value == nullptr ? "" : value;
}

// The first that is not empty.
[[nodiscard]] inline std::string FirstOf(std::initializer_list<std::string> candidates) {
  const auto* found = std::ranges::find_if_not(candidates, &std::string::empty);
  return found == candidates.end() ? "" : *found;
}

}  // namespace foxtail::cli
