#include "security/kerberos/name_rules.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/text.h"

namespace foxtail::security::kerberos {
namespace {

constexpr std::size_t kMaxPrincipalBytes = 512;

// The realm, and then the components: what $0, $1 and $2 stand for.
using Parts = std::vector<std::string>;

[[noreturn]] void Malformed(const std::string& why) { throw Error(ErrorKind::kInvalidInput, why); }

[[noreturn]] void Refuse(std::string_view principal, std::string_view why) {
  throw Error(ErrorKind::kDenied,
              fmt::format("The principal {} is no user here: {}", Printable(principal), why));
}

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

std::unique_ptr<const RE2> Compile(const std::string& pattern) {
  auto compiled = std::make_unique<const RE2>(pattern, RE2::Quiet);
  if (!compiled->ok()) Malformed(compiled->error());
  return compiled;
}

// Java's replacement, in which $1 is a group and a backslash quotes, as RE2's.
std::string AsRewrite(std::string_view replacement) {
  std::string rewrite;
  for (std::size_t at = 0; at < replacement.size(); ++at) {
    if (replacement[at] == '$') {
      ++at;
      if (at == replacement.size() || !IsDigit(replacement[at])) Malformed("$ needs a digit");
      rewrite += '\\';
    } else if (replacement[at] == '\\') {
      if (++at == replacement.size()) Malformed("its replacement ends in a backslash");
      if (replacement[at] == '\\') rewrite += '\\';
    }
    rewrite += replacement[at];
  }
  return rewrite;
}

std::string Expand(std::string_view format, const Parts& parts) {
  std::string text;
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '$') {
      text += format[at];
      continue;
    }
    const std::size_t end = std::min(format.find_first_not_of("0123456789", ++at), format.size());
    if (end != at + 1 || static_cast<std::size_t>(format[at] - '0') >= parts.size()) {
      Malformed(fmt::format("its format may use only $0 to ${}", parts.size() - 1));
    }
    text += parts[static_cast<std::size_t>(format[at] - '0')];
  }
  return text;
}

// A backslash would be quoting a / or @, by which one principal could pass for another.
Parts Split(std::string_view principal) {
  static const RE2 kForm(R"(([^/@\\\pC]+)(?:/([^/@\\\pC]+))?@([^/@\\\pC]+))");
  Parts parts(3);
  if (principal.size() > kMaxPrincipalBytes ||
      !RE2::FullMatch(principal, kForm, &parts[1], &parts[2], parts.data())) {
    Refuse(principal, "it is not NAME@REALM or NAME/INSTANCE@REALM");
  }
  if (parts[2].empty()) parts.pop_back();
  return parts;
}

}  // namespace

class NameRules::Rule {
 public:
  // Takes the rule from the start of `text`.
  explicit Rule(std::string_view& text) {
    static const RE2 kHead(R"(RULE:\[([12]):([^\]]*)\])");
    static const RE2 kFilter(R"(\(([^)]*)\))");
    static const RE2 kSubstitution("s/([^/]*)/([^/]*)/(g?)");
    static const RE2 kTail(R"(/?(L?)\s*)");
    if (!RE2::Consume(&text, kHead, &components_, &format_)) {
      Malformed("expected DEFAULT, RULE:[1:FORMAT] or RULE:[2:FORMAT]");
    }
    Expand(format_, Parts(components_ + 1));
    std::string pattern;
    std::string replacement;
    std::string flag;
    if (RE2::Consume(&text, kFilter, &pattern)) filter_ = Compile(pattern);
    if (RE2::Consume(&text, kSubstitution, &pattern, &replacement, &flag)) {
      pattern_ = Compile(pattern);
      rewrite_ = AsRewrite(replacement);
      global_ = !flag.empty();
      if (std::string why; !pattern_->CheckRewriteString(rewrite_, &why)) {
        Malformed("its replacement names a group that its pattern lacks");
      }
    }
    RE2::Consume(&text, kTail, &flag);
    lower_case_ = !flag.empty();
    if (text.starts_with('(') || text.starts_with("s/")) {
      Malformed("expected (REGEX) and then s/PATTERN/REPLACEMENT/, with no space before either");
    }
  }

  [[nodiscard]] std::optional<std::string> Apply(const Parts& parts) const {
    if (parts.size() != components_ + 1) return std::nullopt;
    std::string name = Expand(format_, parts);
    if (filter_ && !RE2::FullMatch(name, *filter_)) return std::nullopt;
    if (pattern_ && global_) {
      RE2::GlobalReplace(&name, *pattern_, rewrite_);
    } else if (pattern_) {
      RE2::Replace(&name, *pattern_, rewrite_);
    }
    return lower_case_ ? ToLower(name) : name;
  }

 private:
  std::size_t components_ = 0;
  std::string format_;
  std::unique_ptr<const RE2> filter_;
  std::unique_ptr<const RE2> pattern_;
  std::string rewrite_;
  bool global_ = false;
  bool lower_case_ = false;
};

NameRules NameRules::Parse(std::string_view text) {
  static const RE2 kDefault(R"(DEFAULT\s*)");
  NameRules parsed;
  for (text = Trim(text); !text.empty();) {
    try {
      const bool is_default = RE2::Consume(&text, kDefault);
      parsed.rules_.push_back(is_default ? nullptr : std::make_shared<const Rule>(text));
    } catch (const Error& error) {
      Malformed(fmt::format("rule {}: {}", parsed.rules_.size() + 1, error.what()));
    }
  }
  return parsed;
}

std::string NameRules::UserOf(std::string_view principal, std::string_view default_realm) const {
  const Parts parts = Split(principal);
  for (const auto& rule : rules_) {
    if (!rule && parts[0] == default_realm) return parts[1];
    const std::optional<std::string> user = rule ? rule->Apply(parts) : std::nullopt;
    if (!user) continue;
    if (user->empty() || user->find_first_of("/@") != std::string::npos) {
      Refuse(principal, fmt::format("its rule gives '{}'", Printable(*user)));
    }
    return *user;
  }
  Refuse(principal, "no rule of hadoop.security.auth_to_local covers it");
}

}  // namespace foxtail::security::kerberos
