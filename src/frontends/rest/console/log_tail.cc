#include "frontends/rest/console/log_tail.h"

#include <algorithm>
#include <fstream>
#include <string_view>

#include "base/text.h"

namespace foxtail::frontends::rest::console {

LogTail LogTail::Read(const std::filesystem::path& file, std::optional<std::int64_t> from) {
  std::ifstream input(file, std::ios::binary | std::ios::ate);
  if (!input) return {};
  const std::int64_t size = input.tellg();
  std::int64_t start = from.value_or(std::max<std::int64_t>(0, size - kMaxBytes));
  if (start > size) start = 0;

  bool within_line = start > 0 && input.seekg(start - 1).get() != '\n';
  std::string bytes(std::min(kMaxBytes, size - start), '\0');
  bytes.resize(input.seekg(start).read(bytes.data(), std::ssize(bytes)).gcount());

  LogTail tail{.more = start + kMaxBytes < size};
  std::string_view rest = bytes;
  while (!rest.empty()) {
    const std::size_t end = std::min(rest.find('\n'), rest.size());
    if (end == rest.size() && end <= kMaxLineBytes && !within_line) break;
    if (!within_line) tail.lines.push_back(Shortened(rest.substr(0, end), kMaxLineBytes));
    within_line = false;
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  tail.next = start + std::ssize(bytes) - std::ssize(rest);
  return tail;
}

}  // namespace foxtail::frontends::rest::console
