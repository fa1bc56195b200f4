#include "security/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace foxtail::security {

std::vector<std::string> ParseMechanisms(std::string_view text) {
  constexpr std::string_view kChecking[] = {"KERBEROS", "LDAP", "FILE", "JWT"};
  std::vector<std::string> mechanisms;
  bool trusts = false;
  for (const std::string& name : value_types::List().parse(ToUpper(text))) {
    if (name == "NONE" || name == "NOSASL") {
      trusts = true;
    } else if (std::ranges::count(kChecking, name) == 0) {
      throw Error(ErrorKind::kInvalidInput,
                  fmt::format("expected KERBEROS, LDAP, FILE, JWT or NONE, not {}", name));
    } else if (std::ranges::count(mechanisms, name) == 0) {
      mechanisms.push_back(name);
    }
  }
  if (trusts == !mechanisms.empty()) {
    throw Error(ErrorKind::kInvalidInput,
                trusts ? "NONE beside another mechanism would let anyone in" : "it names nothing");
  }
  return mechanisms;
}

}  // namespace foxtail::security
