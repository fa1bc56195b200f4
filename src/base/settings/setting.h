#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"

namespace foxtail {

// Values by CanonicalKey().
using Settings = std::map<std::string, std::string, LessIgnoreCase>;

// The one spelling by which every rule knows a key: `kyuubi.X` is `foxtail.X`, and the names that
// other systems use for a setting give way to ours.
[[nodiscard]] std::string CanonicalKey(std::string_view key);

// A canonical key and the other systems' names for it.
[[nodiscard]] std::vector<std::string> SpellingsOf(std::string_view canonical_key);

// The places where settings are given, each overriding those before it.
enum class Scope : std::uint8_t { kGateway, kUser, kConnection, kSession };

// How to read values of one kind. `parse` throws an Error that says what was expected.
template <typename T>
struct ValueType {
  std::string name;
  std::function<T(std::string_view)> parse;
};

struct SettingSpec {
  std::string_view key;
  std::string type_name;
  std::string_view default_value;
  Scope scope;  // The last place where it may be given.
  std::string_view doc;
  std::function<void(std::string_view)> check;
};

// A setting, declared beside the module that reads it and added to the SettingRegistry.
template <typename T>
class Setting {
 public:
  Setting(std::string_view key, const ValueType<T>& type, std::string_view default_value,
          Scope scope, std::string_view doc)
      : spec_{key, type.name, default_value, scope, doc, type.parse}, parse_(type.parse) {}

  // An absent or empty value means the default.
  [[nodiscard]] T Get(const Settings& settings) const {
    const auto found = settings.find(spec_.key);
    const bool given = found != settings.end() && !found->second.empty();
    return parse_(given ? std::string_view(found->second) : spec_.default_value);
  }

  [[nodiscard]] std::string key() const { return std::string(spec_.key); }
  [[nodiscard]] const SettingSpec& spec() const { return spec_; }

 private:
  SettingSpec spec_;
  std::function<T(std::string_view)> parse_;
};

}  // namespace foxtail
