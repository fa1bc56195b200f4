#include "security/kerberos/qop.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace foxtail::security::kerberos {
namespace {

struct Qop {
  std::string_view name;
  std::uint8_t bit;
};

constexpr Qop kQops[] = {{"auth", QopSet::kAuth},
                         {"auth-int", QopSet::kIntegrity},
                         {"auth-conf", QopSet::kConfidentiality}};

[[noreturn]] void Malformed() {
  throw Error(ErrorKind::kInvalidInput,
              "expected auth, auth-int or auth-conf, or several between commas");
}

}  // namespace

QopSet QopSet::Parse(std::string_view names) {
  QopSet set{0};
  for (const std::string& name : SplitList(ToLower(names), ',')) {
    const Qop* qop = std::ranges::find(kQops, std::string_view(name), &Qop::name);
    if (qop == std::end(kQops)) Malformed();
    set.bits |= qop->bit;
  }
  if (set.bits == 0) Malformed();
  return set;
}

std::string QopSet::ToString() const {
  std::string names;
  for (const Qop& qop : kQops) {
    if ((bits & qop.bit) != 0) names.append(names.empty() ? "" : " or ").append(qop.name);
  }
  return names.empty() ? "nothing" : names;
}

}  // namespace foxtail::security::kerberos
