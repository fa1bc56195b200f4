#include "base/name_pattern.h"

#include <algorithm>
#include <optional>
#include <string>

#include "base/text.h"

namespace foxtail {
namespace {

constexpr int kAnyText = -1;
constexpr int kAnyCharacter = -2;

std::size_t NextCharacter(std::string_view name, std::size_t at) {
  do {
    ++at;
  } while (at < name.size() && (name[at] & 0xC0) == 0x80);
  return at;
}

bool MatchesChoice(const std::vector<int>& choice, std::string_view name) {
  std::size_t step = 0;
  std::size_t at = 0;
  // On a mismatch, the latest kAnyText takes one more character.
  std::optional<std::size_t> retry_step;
  std::size_t retry_at = 0;
  while (at < name.size()) {
    const bool more = step < choice.size();
    if (more && choice[step] == kAnyText) {
      retry_step = ++step;
      retry_at = at;
    } else if (more && choice[step] == kAnyCharacter) {
      ++step;
      at = NextCharacter(name, at);
    } else if (more && choice[step] == static_cast<unsigned char>(name[at])) {
      ++step;
      ++at;
    } else if (retry_step) {
      step = *retry_step;
      at = retry_at = NextCharacter(name, retry_at);
    } else {
      return false;
    }
  }
  while (step < choice.size() && choice[step] == kAnyText) ++step;
  return step == choice.size();
}

}  // namespace

NamePattern NamePattern::Jdbc(std::string_view pattern) { return {pattern, false}; }
NamePattern NamePattern::Show(std::string_view pattern) { return {pattern, true}; }

NamePattern::NamePattern(std::string_view pattern, bool show) : choices_(1) {
  const std::string text = pattern.empty() ? "%" : ToLower(pattern);
  for (std::size_t i = 0; i < text.size(); ++i) {
    Choice& choice = choices_.back();
    const char c = text[i];
    if (c == '\\' && i + 1 < text.size()) {
      choice.push_back(static_cast<unsigned char>(text[++i]));
    } else if (c == '%' || c == '*' || text.compare(i, 2, ".*") == 0) {
      if (choice.empty() || choice.back() != kAnyText) choice.push_back(kAnyText);
    } else if (c == '_' && !show) {
      choice.push_back(kAnyCharacter);
    } else if (c == '|' && show) {
      choices_.emplace_back();
    } else {
      choice.push_back(static_cast<unsigned char>(c));
    }
  }
}

bool NamePattern::Matches(std::string_view name) const {
  const std::string lower = ToLower(name);
  return std::ranges::any_of(choices_,
                             [&](const Choice& choice) { return MatchesChoice(choice, lower); });
}

}  // namespace foxtail
