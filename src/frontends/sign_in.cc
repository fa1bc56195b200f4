#include "frontends/sign_in.h"

#include <arrow/util/base64.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/sockets.h"
#include "base/utf8.h"
#include "frontends/settings.h"

namespace foxtail::frontends {
namespace {

using security::Unauthenticated;

constexpr std::string_view kCookie = "hive.server2.auth";

std::optional<std::string> FromBase64(std::string_view encoded) {
  std::string bytes = arrow::util::base64_decode(encoded);
  // The decoder stops, without a word, at what is not base64.
  if (!arrow::util::base64_encode(bytes).starts_with(encoded)) return std::nullopt;
  return bytes;
}

[[noreturn]] void Malformed(security::Authenticator& authenticator, const security::Origin& origin,
                            std::string_view expected) {
  const std::string why = fmt::format("Authorization: expected {}", expected);
  if (authenticator.required()) authenticator.Refuse(origin, "HEADER", why);
  throw Error(ErrorKind::kInvalidInput, why);
}

}  // namespace

std::string_view CookieOf(const http::Incoming& request, std::string_view name) {
  const std::string prefix = fmt::format("{}=", name);
  std::string_view cookies = request.Header("Cookie");
  while (!cookies.empty()) {
    const std::size_t end = std::min(cookies.find_first_of(";,"), cookies.size());
    std::string_view cookie = Trim(cookies.substr(0, end));
    cookies.remove_prefix(std::min(end + 1, cookies.size()));
    if (!cookie.starts_with(prefix)) continue;
    cookie.remove_prefix(prefix.size());
    const bool quoted = cookie.size() > 1 && cookie.front() == '"' && cookie.back() == '"';
    return quoted ? cookie.substr(1, cookie.size() - 2) : cookie;
  }
  return {};
}

SignedIn SignInByHeader(security::Authenticator& authenticator, const security::Origin& origin,
                        std::string_view authorization) {
  if (authorization.empty()) {
    // Not a failure: many clients wait to be asked.
    if (authenticator.required()) throw Unauthenticated("the request has no credentials");
    return {authenticator.WithPassword(origin, "", "")};
  }
  const std::size_t space = std::min(authorization.find(' '), authorization.size());
  const std::string scheme = ToLower(authorization.substr(0, space));
  const std::string_view value = Trim(authorization.substr(space));
  if (authenticator.required() && scheme == "bearer") {
    return {authenticator.WithToken(origin, value), scheme};
  }
  if (authenticator.required() && scheme == "negotiate") {
    // Hive's JDBC driver puts a colon before the token.
    const auto token = FromBase64(value.starts_with(':') ? Trim(value.substr(1)) : value);
    if (!token) Malformed(authenticator, origin, "base64 after Negotiate");
    auto [principal, user, reply] = authenticator.WithSpnego(origin, *token);
    return {std::move(user), scheme,
            reply.empty() ? "" : "Negotiate " + arrow::util::base64_encode(reply)};
  }
  const std::string credentials = scheme == "basic" ? FromBase64(value).value_or("") : "";
  const std::size_t colon = credentials.find(':');
  if (colon == std::string::npos) Malformed(authenticator, origin, "Basic, with USER:PASSWORD");
  const std::string user = credentials.substr(0, colon);
  if (user.find('\0') != std::string::npos || FindInvalidUtf8(user)) {
    Malformed(authenticator, origin, "UTF-8 without NUL");
  }
  const std::string password = credentials.substr(colon + 1);
  const bool is_token = authenticator.IsToken(password);
  return {authenticator.WithPassword(origin, user, password), is_token ? "bearer" : scheme};
}

HttpSignIn::HttpSignIn(security::Authenticator& authenticator, const Settings& settings,
                       std::string frontend)
    : authenticator_(authenticator),
      frontend_(std::move(frontend)),
      address_header_(kClientAddressHeader.Get(settings)) {}

security::Origin HttpSignIn::OriginOf(http::Exchange& exchange) const {
  // The last is the one that our own proxy has added.
  const std::vector<std::string> told = SplitList(exchange.request().Header(address_header_), ',');
  const bool is_told = !told.empty() && IsAddress(told.back());
  return {frontend_, is_told ? told.back() : exchange.client_address(), true};
}

SignedIn HttpSignIn::SignIn(http::Exchange& exchange, std::string_view cookie) const {
  const security::Origin origin = OriginOf(exchange);
  const std::string_view header = exchange.request().Header("Authorization");
  try {
    if (header.empty() && !cookie.empty()) return {authenticator_.WithCookie(origin, cookie)};
    SignedIn signed_in = SignInByHeader(authenticator_, origin, header);
    if (!signed_in.reply.empty()) exchange.AddHeader("WWW-Authenticate", signed_in.reply);
    return signed_in;
  } catch (const Unauthenticated&) {
    const auto offer = [&](bool offered, const char* challenge) {
      if (offered) exchange.AddHeader("WWW-Authenticate", challenge);
    };
    offer(authenticator_.takes_kerberos(), "Negotiate");
    offer(authenticator_.takes_passwords(), R"(Basic realm="Foxtail", charset="UTF-8")");
    offer(authenticator_.takes_tokens(), R"(Bearer realm="Foxtail")");
    throw;
  }
}

std::string HttpSignIn::ByHeader(http::Exchange& exchange) const {
  return SignIn(exchange, "").login;
}

std::string HttpSignIn::ByHeaderOrCookie(http::Exchange& exchange) const {
  const security::Cookies& cookies = authenticator_.cookies();
  if (!authenticator_.required() || cookies.max_age().count() == 0) return ByHeader(exchange);
  SignedIn signed_in = SignIn(exchange, CookieOf(exchange.request(), kCookie));
  // A cookie must not outlive the token that it was given for.
  if (signed_in.scheme == "basic" || signed_in.scheme == "negotiate") {
    const std::string cookie = cookies.Issue(signed_in.login, OriginOf(exchange).address,
                                             std::chrono::system_clock::now());
    exchange.AddHeader(
        "Set-Cookie",
        fmt::format("{}={}; Max-Age={}; Path=/; HttpOnly; SameSite=Strict{}", kCookie, cookie,
                    cookies.max_age().count(), exchange.encrypted() ? "; Secure" : ""));
  }
  return std::move(signed_in.login);
}

int HttpStatusOf(const std::exception& thrown) {
  if (dynamic_cast<const Unauthenticated*>(&thrown) != nullptr) return 401;
  const Error error = Error::From(thrown);
  if (error.sql_state() == "57P03") return 503;  // The engine cannot reach its catalog.
  switch (error.kind()) {
    case ErrorKind::kInvalidInput:
    case ErrorKind::kUnsupported:
    case ErrorKind::kSql:
      return 400;
    case ErrorKind::kDenied:
      return 403;
    case ErrorKind::kInvalidHandle:
      return 404;
    case ErrorKind::kInvalidState:
    case ErrorKind::kCancelled:
    case ErrorKind::kTimedOut:
      return 409;
    case ErrorKind::kLimitExceeded:
      return 429;
    case ErrorKind::kUnavailable:
      return 503;
    case ErrorKind::kSystem:
    case ErrorKind::kInternal:
      break;
  }
  return 500;
}

}  // namespace foxtail::frontends
