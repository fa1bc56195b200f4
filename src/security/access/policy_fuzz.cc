#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include "base/error.h"
#include "security/access/policy.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using foxtail::security::access::Policy;
  using foxtail::security::access::Rules;

  Policy policy;
  try {
    policy = Policy::Parse("policy.yaml", std::string(reinterpret_cast<const char*>(data), size));
  } catch (const foxtail::Error&) {
    return 0;
  }
  for (const char* user : {"ann", "*/..'"}) {
    const std::optional<Rules> rules = policy.For(user, {"analysts"});
    if (rules && Rules::FromJson(rules->ToJson()) != *rules) std::abort();
  }
  return 0;
}
