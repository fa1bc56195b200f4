#include "cli/sql/secret_arguments.h"

#include <algorithm>
#include <string_view>

#include "base/settings/registry.h"
#include "base/text.h"

namespace foxtail::cli {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// Where the first secret in `word` starts; kNone if it has none.
std::size_t StartOfSecret(std::string_view previous, std::string_view word) {
  if (previous == "-p" || previous == "--password" || previous == "-qp") return 0;
  if (word.starts_with("-p")) return 2;
  if (word.starts_with("-qp")) return 3;
  std::size_t start = kNone;
  if (const std::size_t scheme = word.find("://"); scheme != kNone) {
    const std::size_t host = scheme + 3;
    if (word.find('@', host) < word.find_first_of("/;?", host)) start = host;
  }
  for (std::size_t at = word.find('='); at < start; at = word.find('=', at + 1)) {
    const std::string_view before = Trim(word.substr(0, at));
    const std::string_view key = before.substr(before.find_last_of("/;?#&= \n") + 1);
    if (LooksSecret(key, word.substr(at - key.size(), key.size() + 1)) ||
        EqualsIgnoreCase(key, "jwt")) {
      return at + 1;
    }
  }
  return start;
}

}  // namespace

SecretArguments::SecretArguments(int argc, char** argv) {
  for (int at = 1; at < argc; ++at) {
    const std::string word = argv[at];
    const std::size_t start = StartOfSecret(words_.empty() ? "" : words_.back(), word);
    if (start < word.size()) {
      std::fill(argv[at] + start, argv[at] + word.size(), '*');
      before_and_after_.emplace_back(word, argv[at]);
    }
    words_.push_back(word);
  }
}

std::string SecretArguments::Redact(std::string message) const {
  for (const auto& [before, after] : before_and_after_) {
    for (std::size_t at = 0; (at = message.find(before, at)) != kNone; at += after.size()) {
      message.replace(at, before.size(), after);
    }
  }
  return message;
}

}  // namespace foxtail::cli
