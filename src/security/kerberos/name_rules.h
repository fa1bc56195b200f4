#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace foxtail::security::kerberos {

// Hadoop's auth_to_local: DEFAULT, and RULE:[n:format](regex)s/pattern/replacement/g/L. The first
// rule that applies gives the user. Thread-safe.
class NameRules {
 public:
  // Throws Error, which names the rule at fault.
  [[nodiscard]] static NameRules Parse(std::string_view text);

  // `principal` is NAME[/INSTANCE]@REALM, and DEFAULT applies to those of `default_realm`. Throws
  // an Error of kind kDenied unless a rule gives a name, which has no / or @.
  [[nodiscard]] std::string UserOf(std::string_view principal,
                                   std::string_view default_realm) const;

 private:
  class Rule;

  std::vector<std::shared_ptr<const Rule>> rules_;  // Null stands for DEFAULT.
};

}  // namespace foxtail::security::kerberos
