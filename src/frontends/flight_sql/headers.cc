#include "frontends/flight_sql/headers.h"

#include "base/text.h"

namespace foxtail::frontends::flight_sql {

Credentials CredentialsAmong(const std::vector<std::string>& authorizations,
                             const std::vector<std::string>& cookies) {
  constexpr std::string_view kBearer = "Bearer ";
  const std::string cookie_start = std::string(kCookieName) + "=";
  Credentials credentials;
  for (const std::string& header : cookies) {
    for (const std::string& cookie : SplitList(header, ';')) {
      if (!cookie.starts_with(cookie_start)) continue;
      const std::string value = cookie.substr(cookie_start.size());
      // Java's client quotes a cookie that came with attributes.
      const bool quoted = value.size() > 1 && value.front() == '"' && value.back() == '"';
      credentials.token = quoted ? value.substr(1, value.size() - 2) : value;
    }
  }
  for (const std::string_view header : authorizations) {
    const bool is_bearer = StartsWithIgnoreCase(header, kBearer);
    if (is_bearer && header.substr(kBearer.size()).starts_with(kTokenPrefix)) {
      credentials.token = header.substr(kBearer.size());
    } else {
      credentials.authorization = header;
    }
  }
  return credentials;
}

Wishes WishesAmong(const std::map<std::string, std::string>& headers) {
  Wishes wishes;
  for (const auto& [name, value] : headers) {
    if (name == "catalog") {
      wishes.catalog = value;
    } else if (name == "schema" || name == "database") {
      wishes.database = value;
    } else if (name.starts_with("spark.") || CanonicalKey(name).starts_with("foxtail.")) {
      wishes.settings[name] = value;
    }
  }
  return wishes;
}

}  // namespace foxtail::frontends::flight_sql
