#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "base/error.h"
#include "base/settings/configuration.h"
#include "base/settings/properties.h"
#include "base/settings/value_types.h"

namespace foxtail {
namespace {

const Setting kTime{"foxtail.time", value_types::TimeSpan(), "0", Scope::kSession, ""};
const Setting kSize{"foxtail.size", value_types::Size(), "0", Scope::kUser, ""};
const Setting kCount{"foxtail.count", value_types::Integer(0, 99), "0", Scope::kGateway, ""};
const Setting kNames{"foxtail.names", value_types::List(), "", Scope::kUser, ""};
const Setting kZone{"foxtail.zone", value_types::TimeZone(), "UTC", Scope::kSession, ""};

// Bad text may only throw Error, and whatever was accepted must read without one, and in range.
void Exercise(std::string_view text) {
  SettingRegistry registry;
  registry.Add("", kTime, kSize, kCount, kNames, kZone);
  Configuration configuration(registry);
  try {
    for (const Property& property : ParseProperties(text)) {
      configuration.Set(property.key, property.value, "");
    }
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::kInternal) std::abort();
  }
  const auto settings = configuration.ForUser("a");
  std::ignore = kNames.Get(*settings);
  if (kTime.Get(*settings) < Duration::zero() || kSize.Get(*settings) < 0 ||
      kCount.Get(*settings) > 99 || kZone.Get(*settings).empty()) {
    std::abort();
  }
}

}  // namespace
}  // namespace foxtail

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  foxtail::Exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
