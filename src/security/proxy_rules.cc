#include "security/proxy_rules.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "base/addresses.h"
#include "base/error.h"
#include "security/settings.h"

namespace foxtail::security {
namespace {

constexpr std::string_view kPrefix = "hadoop.proxyuser.";
constexpr int kAddressBits = 128;

// IPv4 is mapped into IPv6.
struct Range {
  std::array<unsigned char, 16> bytes{};
  int bits = kAddressBits;

  static std::optional<Range> Parse(const std::string& text) {
    const std::size_t slash = std::min(text.find('/'), text.size());
    const bool is_v6 = text.find(':') < slash;
    Range range;
    const std::string address = (is_v6 ? "" : "::ffff:") + text.substr(0, slash);
    if (inet_pton(AF_INET6, address.c_str(), range.bytes.data()) != 1) return std::nullopt;
    if (slash == text.size()) return range;
    const char* end = text.data() + text.size();
    const auto [stop, failure] = std::from_chars(text.data() + slash + 1, end, range.bits);
    const int own_bits = is_v6 ? kAddressBits : 32;
    if (failure != std::errc() || stop != end || range.bits < 0 || range.bits > own_bits) return {};
    range.bits += kAddressBits - own_bits;
    return range;
  }

  [[nodiscard]] bool Holds(const Range& other) const {
    for (int bit = 0; bit < bits; ++bit) {
      if (((bytes[bit / 8] ^ other.bytes[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
    }
    return true;
  }
};

// The rule's name is resolved, and not the client's address, whose owner could give it any name.
bool ResolvesTo(const std::string& host, const Range& client) {
  return std::ranges::any_of(AddressesOf(host), [&](const std::string& text) {
    const std::optional<Range> address = Range::Parse(text);
    return address && address->Holds(client);
  });
}

bool Covers(const std::vector<std::string>& hosts, const std::string& address) {
  const std::optional<Range> client = Range::Parse(address);
  return std::ranges::any_of(hosts, [&](const std::string& host) {
    if (host == "*" || !client) return host == "*";
    const std::optional<Range> range = Range::Parse(host);
    return range ? range->Holds(*client) : ResolvesTo(host, *client);
  });
}

bool Names(const std::vector<std::string>& list, const std::string& name) {
  return std::ranges::count(list, name) + std::ranges::count(list, "*") > 0;
}

}  // namespace

ProxyRules::ProxyRules(const Settings& settings) {
  for (const auto& [key, value] : settings) {
    if (!StartsWithIgnoreCase(key, kPrefix)) continue;
    const std::size_t dot = key.rfind('.');
    const std::string part = ToLower(key.substr(dot + 1));
    if (dot <= kPrefix.size() || (part != "hosts" && part != "users" && part != "groups")) {
      throw Error(ErrorKind::kInvalidInput,
                  fmt::format("{} should be {}NAME.hosts, .users or .groups", key, kPrefix));
    }
    Rule& rule = by_login_[key.substr(kPrefix.size(), dot - kPrefix.size())];
    std::vector<std::string>& list =
        part == "users" ? rule.users : (part == "groups" ? rule.groups : rule.hosts);
    list = value_types::List().parse(value);
    for (const std::string& host : rule.hosts) {
      if (host.find('/') == std::string::npos || Range::Parse(host)) continue;
      throw Error(ErrorKind::kInvalidInput,
                  fmt::format("{}: '{}' is not a range such as 10.1.0.0/16", key, Printable(host)));
    }
  }
}

void ProxyRules::Check(const std::string& login, const std::string& user,
                       const std::string& address, Groups& groups) const {
  if (login == user) return;
  const auto found = by_login_.find(login);
  const Rule rule = found == by_login_.end() ? Rule() : found->second;
  const auto is_listed = [&](const std::string& group) { return Names(rule.groups, group); };
  // In Hadoop's words, which tools look for.
  const std::string refusal =
      fmt::format("User: {} is not allowed to impersonate {}", Printable(login), Printable(user));
  if (!Names(rule.users, user) && !is_listed("*") &&
      (rule.groups.empty() || std::ranges::none_of(groups.Of(user), is_listed))) {
    throw Error(ErrorKind::kDenied,
                fmt::format("{} ({}{}.users and .groups)", refusal, kPrefix, Printable(login)));
  }
  if (!Covers(rule.hosts, address)) {
    throw Error(ErrorKind::kDenied, fmt::format("{} from {} ({}{}.hosts)", refusal, address,
                                                kPrefix, Printable(login)));
  }
}

}  // namespace foxtail::security
