#include "protocols/jdbc_url.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace foxtail::protocols {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::uint16_t kDefaultPort = 10000;  // Hive JDBC's, so that a URL has one meaning.

[[noreturn]] void Malformed(std::string_view why) {
  throw Error(ErrorKind::kInvalidInput,
              fmt::format("Malformed URL: {}. The form is "
                          "jdbc:hive2://HOST:PORT/DATABASE;user=NAME?SETTING=VALUE#VARIABLE=VALUE",
                          why));
}

[[noreturn]] void Unsupported(std::string_view what) {
  throw Error(ErrorKind::kUnsupported,
              fmt::format("The URL asks for {}, which this client does not support", what));
}

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(choices, [&](auto choice) { return EqualsIgnoreCase(text, choice); });
}

// Removes and returns what follows the first `separator`.
std::string_view CutAfter(std::string_view& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == kNone) return {};
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

template <typename Number>
bool ParseWhole(std::string_view text, Number& number, int base) {
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return failure == std::errc() && end == text.data() + text.size();
}

// A percent sign that starts no escape stands for itself.
std::string PercentDecode(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    if (text[at] == '%' && at + 2 < text.size() && ParseWhole(text.substr(at + 1, 2), byte, 16)) {
      decoded += static_cast<char>(byte);
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

std::vector<std::pair<std::string, std::string>> ParsePairs(std::string_view list) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string_view item : SplitList(list, ';')) {
    const std::size_t equals = item.find('=');
    if (equals == kNone || equals == 0) Malformed("an item after ; or ? or # is not KEY=VALUE");
    pairs.emplace_back(PercentDecode(Trim(item.substr(0, equals))),
                       PercentDecode(item.substr(equals + 1)));
  }
  return pairs;
}

Endpoint ParseEndpoint(std::string_view text) {
  if (text.find('@') != kNone) Malformed("the user and password do not go before the host");
  std::string_view host = text.substr(0, text.find(':'));
  std::string_view port = text.substr(host.size());
  if (text.starts_with('[') && text.find(']') != kNone) {
    host = text.substr(1, text.find(']') - 1);
    port = text.substr(host.size() + 2);
  } else if (text.starts_with('[') || std::ranges::count(text, ':') > 1) {
    Malformed("an IPv6 address must stand in brackets");
  }
  if (host.empty()) Malformed("it names no host");

  Endpoint endpoint{std::string(host), kDefaultPort};
  if (!port.empty() && (!port.starts_with(':') || !ParseWhole(port.substr(1), endpoint.port, 10) ||
                        endpoint.port == 0)) {
    Malformed("the port is not a number from 1 to 65535");
  }
  return endpoint;
}

void RequireBinaryTransport(std::string_view mode) {
  if (!EqualsIgnoreCase(mode, "binary")) Unsupported("the HTTP transport (transportMode)");
}

void ApplyOption(const std::string& key, const std::string& value, JdbcUrl& url) {
  if (IsOneOf(key, {"user"})) {
    url.user = value;
  } else if (IsOneOf(key, {"password"})) {
    url.password = value;
  } else if (IsOneOf(key, {"auth"})) {
    url.sasl = !EqualsIgnoreCase(value, "noSasl");
    if (url.sasl && !IsOneOf(value, {"none", "plain", "ldap", "custom", "pam"})) {
      Unsupported("a kind of authentication other than a password or noSasl (auth)");
    }
  } else if (IsOneOf(key, {"hive.server2.proxy.user"})) {
    url.configuration[ToLower(key)] = value;
  } else if (StartsWithIgnoreCase(key, "ssl") || IsOneOf(key, {"twoWay", "trustStorePassword"})) {
    if (!EqualsIgnoreCase(value, "false")) Unsupported(fmt::format("TLS ({})", Printable(key)));
  } else if (IsOneOf(key, {"transportMode"})) {
    RequireBinaryTransport(value);
  } else if (IsOneOf(key, {"principal", "kyuubiServerPrincipal", "kerberosAuthType"})) {
    Unsupported(fmt::format("Kerberos ({})", key));
  } else if (IsOneOf(key, {"serviceDiscoveryMode", "zooKeeperNamespace"})) {
    Unsupported(fmt::format("discovery through ZooKeeper ({})", key));
  } else if (!IsOneOf(key, {"fetchSize", "retries", "retryInterval", "connectTimeout",
                            "socketTimeout", "applicationName"})) {  // These only tune the driver.
    Unsupported(fmt::format("the option '{}' (settings go after a ?)", Printable(key)));
  }
}

}  // namespace

JdbcUrl JdbcUrl::Parse(std::string_view url) {
  url = Trim(url);
  if (!StartsWithIgnoreCase(url, "jdbc:hive2://") && !StartsWithIgnoreCase(url, "jdbc:kyuubi://")) {
    Malformed("it does not start with jdbc:hive2://");
  }
  url.remove_prefix(url.find("//") + 2);
  const std::string_view variables = CutAfter(url, '#');
  const std::string_view settings = CutAfter(url, '?');
  const std::string_view options = CutAfter(url, ';');
  const std::string_view database = CutAfter(url, '/');

  JdbcUrl parsed;
  for (const std::string& item : SplitList(url, ','))
    parsed.endpoints.push_back(ParseEndpoint(item));
  if (parsed.endpoints.empty()) Malformed("it names no host");
  if (!database.empty()) parsed.configuration["use:database"] = PercentDecode(database);
  for (const auto& [key, value] : ParsePairs(options)) ApplyOption(key, value, parsed);
  for (const auto& [key, value] : ParsePairs(settings)) {
    if (key == "hive.server2.transport.mode") RequireBinaryTransport(value);
    parsed.configuration["set:hiveconf:" + key] = value;
  }
  for (const auto& [key, value] : ParsePairs(variables)) {
    parsed.configuration["set:hivevar:" + key] = value;
  }
  return parsed;
}

}  // namespace foxtail::protocols
