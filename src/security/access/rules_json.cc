#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "security/access/rules.h"

namespace foxtail::security::access {
namespace {

using nlohmann::json;

constexpr int kVersion = 1;

Error Unreadable(std::string_view why) {
  return {ErrorKind::kInternal, fmt::format("The user's access rules cannot be read: {}", why)};
}

template <typename Enum>
Enum Known(std::optional<Enum> value) {
  if (!value) throw Unreadable("they have an unknown privilege or mask");
  return *value;
}

json Write(const std::vector<Grant>& grants) {
  json list = json::array();
  for (const auto& [privileges, target] : grants) {
    std::vector<std::string> names;
    names.reserve(privileges.size());
    for (const Privilege privilege : privileges) names.emplace_back(NameOf(privilege));
    list.push_back({{"privileges", names},
                    {"databases", target.databases},
                    {"tables", target.tables},
                    {"columns", target.columns},
                    {"paths", target.paths}});
  }
  return list;
}

std::vector<std::string> Texts(const json& entry, const char* key) {
  return entry.at(key).get<std::vector<std::string>>();
}

std::string Text(const json& entry, const char* key) { return entry.at(key).get<std::string>(); }

const json::array_t& List(const json& top, const char* key) {
  return top.at(key).get_ref<const json::array_t&>();
}

std::vector<Grant> ReadGrants(const json::array_t& list) {
  std::vector<Grant> grants;
  for (const json& entry : list) {
    Grant& grant = grants.emplace_back();
    for (const std::string& name : Texts(entry, "privileges")) {
      grant.privileges.push_back(Known(PrivilegeNamed(name)));
    }
    grant.target = {Texts(entry, "databases"), Texts(entry, "tables"), Texts(entry, "columns"),
                    Texts(entry, "paths")};
  }
  return grants;
}

}  // namespace

Rules Rules::FromJson(std::string_view text) {
  try {
    const json top = json::parse(text);
    if (top.at("version") != kVersion) throw Unreadable("they are of another version");
    Rules rules;
    rules.user = Text(top, "user");
    rules.allow = ReadGrants(List(top, "allow"));
    rules.deny = ReadGrants(List(top, "deny"));
    for (const json& entry : List(top, "filters")) {
      rules.filters.push_back(
          {{Texts(entry, "databases"), Texts(entry, "tables"), {}, {}}, Text(entry, "expression")});
    }
    for (const json& entry : List(top, "masks")) {
      rules.masks.push_back(
          {{Texts(entry, "databases"), Texts(entry, "tables"), Texts(entry, "columns"), {}},
           Known(MaskNamed(Text(entry, "kind"))),
           Text(entry, "expression")});
    }
    return rules;
  } catch (const json::exception& error) {
    throw Unreadable(error.what());
  }
}

std::string Rules::ToJson() const {
  json top = {{"version", kVersion},      {"user", user},
              {"allow", Write(allow)},    {"deny", Write(deny)},
              {"filters", json::array()}, {"masks", json::array()}};
  for (const auto& [target, expression] : filters) {
    top["filters"].push_back(
        {{"databases", target.databases}, {"tables", target.tables}, {"expression", expression}});
  }
  for (const auto& [target, kind, expression] : masks) {
    top["masks"].push_back({{"databases", target.databases},
                            {"tables", target.tables},
                            {"columns", target.columns},
                            {"kind", std::string(NameOf(kind))},
                            {"expression", expression}});
  }
  try {
    return top.dump();
  } catch (const json::exception&) {
    throw Error(ErrorKind::kDenied, "Access rules need a user's name and paths to be UTF-8");
  }
}

}  // namespace foxtail::security::access
