#include "security/jwt/key_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <stop_token>
#include <thread>

#include "base/error.h"
#include "base/files.h"
#include "base/http/client.h"
#include "base/pause.h"
#include "base/tls/context.h"
#include "security/jwt/key_set.h"
#include "security/jwt/settings.h"

namespace foxtail::security::jwt {
namespace {

[[noreturn]] void Reject(const std::string& key, std::string_view why) {
  throw Error(ErrorKind::kInvalidInput, fmt::format("{} {}", key, why));
}

bool IsLoopback(const std::string& host) {
  return EqualsIgnoreCase(host, "localhost") || host == "::1" ||
         (host.starts_with("127.") && IsAddress(host));
}

// Redirects are not followed, since one could lead away from TLS.
std::string Fetch(const Endpoint& server, const std::string& target,
                  const std::shared_ptr<const tls::Trust>& trust, Duration timeout) {
  // The patience is for each wait, so a server that trickles must be cut off too.
  std::stop_source too_late;
  const std::jthread timer([&](const std::stop_token& done) {
    if (Pause(timeout, done)) too_late.request_stop();
  });
  const http::Request request{
      .method = "GET", .target = target, .headers = {{"Accept", "application/json, */*"}}};
  try {
    http::Call call(server, request, timeout, too_late.get_token(), trust);
    if (const int status = call.response().head().status; status != 200) {
      throw Error(ErrorKind::kUnavailable, fmt::format("the answer has status {}", status));
    }
    return call.response().ReadAll(kMaxKeySetBytes);
  } catch (const Error&) {
    if (!too_late.stop_requested()) throw;
    throw Error(ErrorKind::kTimedOut, "the time ran out");
  }
}

KeySource FromUrl(std::string_view url, const Settings& settings,
                  const std::filesystem::path& conf) {
  const bool secure = StartsWithIgnoreCase(url, "https://");
  const std::string_view rest = url.substr(url.find("://") + 3);
  const std::string_view address = rest.substr(0, rest.find_first_of("/?"));
  const auto is_odd = [](unsigned char c) { return c <= ' ' || c >= 0x7F || c == '#'; };
  if ((!secure && !StartsWithIgnoreCase(url, "http://")) || address.empty() ||
      address.find('@') != std::string_view::npos || std::ranges::any_of(url, is_odd)) {
    Reject(kJwks.key(), "must be a file, or https://HOST[:PORT]/PATH");
  }
  const Endpoint server = Endpoint::Parse(address, secure ? 443 : 80);
  if (!secure && !IsLoopback(server.host)) {
    Reject(kJwks.key(), "must use https://, unless its server is on loopback");
  }
  std::string target(rest.substr(address.size()));
  if (!target.starts_with('/')) target.insert(0, "/");

  const Duration timeout = kTimeout.Get(settings);
  if (timeout == Duration::zero()) Reject(kTimeout.key(), "must be more than 0");
  const std::filesystem::path authorities = kCaFile.Get(settings);
  std::shared_ptr<const tls::Trust> trust;
  if (secure) trust = tls::Trust::FromFile(authorities.empty() ? authorities : conf / authorities);
  return {.name = std::string(url.substr(0, url.find('?'))),
          .read = [=] { return Fetch(server, target, trust, timeout); }};
}

}  // namespace

KeySource MakeKeySource(const Settings& settings, const std::filesystem::path& conf) {
  const std::string place = kJwks.Get(settings);
  if (place.find("://") != std::string::npos) return FromUrl(place, settings, conf);
  const std::filesystem::path file = conf / place;
  return {.name = file.string(), .is_file = true, .read = [file] {
            return ReadFile(file, kMaxKeySetBytes);
          }};
}

}  // namespace foxtail::security::jwt
