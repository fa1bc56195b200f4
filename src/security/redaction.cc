#include "security/redaction.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace foxtail::security {
namespace {

constexpr std::string_view kMask = "*********(redacted)";
constexpr std::string_view kSpace = " \t\r\n";
constexpr std::size_t kNone = std::string_view::npos;

// The bytes to hide. Empty if there are none.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

bool IsInName(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-'; }
bool IsQuote(char c) { return c == '\'' || c == '"' || c == '`'; }

// A bare `key` is no hint: it is in too many columns' names.
bool NamesSecret(std::string_view name) {
  constexpr std::string_view kHints[] = {"passw",      "pwd",        "bindpw",    "secret",
                                         "token",      "credential", "apikey",    "accesskey",
                                         "accountkey", "privatekey", "identified"};
  std::string letters = ToLower(name);
  std::erase_if(letters, [](unsigned char c) { return std::isalpha(c) == 0; });
  return std::ranges::any_of(kHints,
                             [&](std::string_view hint) { return letters.find(hint) != kNone; });
}

std::size_t Skip(std::string_view text, std::size_t at, std::string_view these) {
  return std::min(text.find_first_not_of(these, at), text.size());
}

Span Quoted(std::string_view text, std::size_t opening) {
  const char quote = text[opening];
  std::size_t at = opening + 1;
  for (; at < text.size(); ++at) {
    const bool doubled = text[at] == quote && at + 1 < text.size() && text[at + 1] == quote;
    if (text[at] == '\\' || doubled) {
      ++at;
    } else if (text[at] == quote) {
      break;
    }
  }
  return {opening + 1, std::min(at, text.size())};
}

// `name` has been found. The value of a SET statement is all that follows.
Span ValueAfter(std::string_view text, Span name, bool is_set) {
  std::size_t at = name.end;
  if (text.substr(at).starts_with("'s ")) return {};
  const bool name_is_quoted = name.begin > 0 && IsQuote(text[name.begin - 1]);
  if (at < text.size() && IsQuote(text[at]) && name_is_quoted) ++at;
  at = Skip(text, at, kSpace);
  const std::size_t after_sign = Skip(text, at, "=:>");
  const bool assigned = after_sign > at && text[at] == '=';
  at = Skip(text, after_sign, kSpace);
  for (const std::string_view word : {"by ", "to "}) {
    if (StartsWithIgnoreCase(text.substr(at), word)) at = Skip(text, at + word.size(), kSpace);
  }
  if (at == text.size()) return {};
  if (is_set && assigned) return {at, text.size()};
  if (IsQuote(text[at])) return Quoted(text, at);
  const bool is_option = text[name.begin] == '-';
  if (!assigned && !is_option) return {};
  return {at, std::min(text.find_first_of(" \t\r\n;&,)'\"", at), text.size())};
}

// `at` is just past "://".
Span PasswordInUrl(std::string_view text, std::size_t at) {
  const std::string_view authority = text.substr(at, text.find_first_of(" \n/?;'\"", at) - at);
  const std::size_t colon = authority.find(':');
  const std::size_t sign = authority.rfind('@');
  return sign != kNone && colon < sign ? Span{at + colon + 1, at + sign} : Span();
}

}  // namespace

std::string Redacted(std::string_view text) {
  const std::string_view start = Trim(text);
  const bool is_set =
      StartsWithIgnoreCase(start, "set") && start.size() > 3 && kSpace.find(start[3]) != kNone;
  std::string shown;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size();) {
    Span secret;
    if (IsInName(text[at])) {
      const std::size_t begin = at;
      while (at < text.size() && IsInName(text[at])) ++at;
      if (NamesSecret(text.substr(begin, at - begin))) {
        secret = ValueAfter(text, {begin, at}, is_set);
      }
    } else if (text.substr(at).starts_with("://")) {
      at += 3;
      secret = PasswordInUrl(text, at);
    } else {
      ++at;
    }
    if (secret.begin == secret.end) continue;
    shown.append(text, copied, secret.begin - copied).append(kMask);
    at = copied = secret.end;
  }
  return shown.append(text, copied);
}

}  // namespace foxtail::security
