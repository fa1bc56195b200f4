#include "security/jwt/key_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "base/settings/properties.h"
#include "security/jwt/base64url.h"

namespace foxtail::security::jwt {
namespace {

// Values are never copied or printed: those recurse, while parsing and freeing do not.
using nlohmann::json;

[[noreturn]] void Reject(const std::string& why) { throw Error(ErrorKind::kInvalidInput, why); }

std::string TextOf(const json& key, const char* name) {
  const auto member = key.find(name);
  if (member == key.end()) return "";
  if (!member->is_string()) Reject(fmt::format("its {} is not text", name));
  return member->get<std::string>();
}

std::string NumberOf(const json& key, const char* name) {
  std::string text = TextOf(key, name);
  while (text.ends_with('=')) text.pop_back();  // Some issuers pad.
  std::optional<std::string> bytes = DecodeBase64Url(text);
  if (!bytes) Reject(fmt::format("its {} is not base64url", name));
  return std::move(*bytes);
}

bool IsForSigning(const json& key) {
  if (const std::string use = TextOf(key, "use"); !use.empty() && use != "sig") return false;
  const auto operations = key.find("key_ops");
  return operations == key.end() ||
         std::ranges::any_of(*operations, [](const json& each) { return each == "verify"; });
}

Key ReadKey(const json& key) {
  if (key.contains("d")) Reject("it is a private key; publish only the public one");
  return Key({.id = TextOf(key, "kid"),
              .type = TextOf(key, "kty"),
              .curve = TextOf(key, "crv"),
              .algorithm = TextOf(key, "alg"),
              .n = NumberOf(key, "n"),
              .e = NumberOf(key, "e"),
              .x = NumberOf(key, "x"),
              .y = NumberOf(key, "y")});
}

json Parse(std::string_view bytes) {
  try {
    return json::parse(ToUtf8(bytes));
  } catch (const json::parse_error& error) {
    Reject(fmt::format("it is not JSON, at byte {}", error.byte));
  } catch (const json::exception&) {
    Reject("it is not JSON");
  }
}

}  // namespace

KeySet ParseKeySet(std::string_view bytes) {
  const json document = Parse(bytes);
  const auto keys = document.find("keys");
  if (keys == document.end() || !keys->is_array()) Reject(R"(expected a JWKS: {"keys": [...]})");
  if (keys->size() > kMaxKeys) Reject(fmt::format("it has more than {} keys", kMaxKeys));
  KeySet set;
  for (std::size_t i = 0; i < keys->size(); ++i) {
    try {
      if (IsForSigning((*keys)[i])) set.keys.push_back(ReadKey((*keys)[i]));
    } catch (const Error& error) {
      set.faults.push_back(fmt::format("key {}: {}", i + 1, error.what()));
    }
  }
  return set;
}

}  // namespace foxtail::security::jwt
