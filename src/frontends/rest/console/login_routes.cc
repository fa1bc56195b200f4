#include <fmt/format.h>

#include <algorithm>

#include "base/version.h"
#include "engines/settings.h"
#include "frontends/rest/console/routes.h"
#include "frontends/sign_in.h"
#include "security/jwt/token.h"
#include "security/user_name.h"

namespace foxtail::frontends::rest::console {
namespace {

constexpr std::size_t kMaxBodyBytes = 64 << 10;

struct Proof {
  std::string login;
  std::optional<LoginCookie::Time> until;
};

std::vector<std::string_view> MechanismsOf(const security::Authenticator& authenticator) {
  if (!authenticator.required()) return {"name"};
  std::vector<std::string_view> mechanisms;
  if (authenticator.takes_passwords()) mechanisms.emplace_back("password");
  if (authenticator.takes_tokens()) mechanisms.emplace_back("token");
  if (authenticator.takes_kerberos()) mechanisms.emplace_back("kerberos");
  return mechanisms;
}

// An empty `login` is nobody's.
Json StateOf(Api& api, const std::string& login) {
  Json state{{"mechanisms", MechanismsOf(api.authenticator)}, {"account", nullptr}};
  if (login.empty()) return state;
  state["account"] = {
      {"login", login},
      {"administrator", api.IsAdministrator(login)},
      {"version", Version()},
      {"gateway", api.instance()},
      {"engineTypes", api.engine_types},
      {"defaultEngine", engines::kEngineType.Get(*api.configuration.ForUser(login))}};
  return state;
}

// Otherwise another site could sign a visitor out, or in as someone else.
void RequireConsole(const Request& request) {
  if (IsFromConsole(request.exchange().request())) return;
  throw Refusal(403, fmt::format("This route needs the header {}", kHeader));
}

// A sign-in must not outlive the token that it was given for.
Proof ByToken(Api& api, const security::Origin& origin, std::string_view token) {
  constexpr double kLatestSeconds = 8e9;  // The clock's range ends in the 23rd century.
  std::string login = api.authenticator.WithToken(origin, token);
  const double expiry = Json::parse(security::jwt::ParseToken(token).claims).at("exp");
  const auto seconds = static_cast<std::int64_t>(std::min(expiry, kLatestSeconds));
  return {std::move(login), LoginCookie::Time(std::chrono::seconds(seconds))};
}

// The browser answers the challenge by itself, and sends the request again.
Proof ByKerberos(Api& api, const security::Origin& origin, http::Exchange& exchange) {
  const std::string_view header = exchange.request().Header("Authorization");
  if (!StartsWithIgnoreCase(header, "Negotiate ")) {
    exchange.AddHeader("WWW-Authenticate", "Negotiate");
    throw security::Unauthenticated(
        "the browser sent no Kerberos ticket. It needs one, and must trust this host with it");
  }
  SignedIn signed_in = SignInByHeader(api.authenticator, origin, header);
  if (!signed_in.reply.empty()) exchange.AddHeader("WWW-Authenticate", signed_in.reply);
  return {std::move(signed_in.login)};
}

Proof Prove(Api& api, const security::Origin& origin, Request& request) {
  const Fields fields(request.Body(kMaxBodyBytes), "The body");
  const std::string user = fields.Text("user");
  const std::string password = fields.Text("password");
  const std::string token = fields.Text("token");
  const std::string mechanism =
      Choose("mechanism", fields.RequiredText("mechanism"), MechanismsOf(api.authenticator));
  if (mechanism == "kerberos") return ByKerberos(api, origin, request.exchange());
  if (mechanism == "token") return ByToken(api, origin, Trim(token));
  if (api.authenticator.IsToken(password)) return ByToken(api, origin, password);
  if (!security::IsUserName(user)) {
    BadField("user", fmt::format("expected {}", security::kUserNameRule));
  }
  return {api.authenticator.WithPassword(origin, user, password)};
}

Json Describe(Api& api, Request& request) {
  http::Exchange& exchange = request.exchange();
  if (!IsFromConsole(exchange.request())) return StateOf(api, "");
  try {
    return StateOf(api, api.cookie.Check(exchange, {kFrontend, request.caller().address}));
  } catch (const security::Unauthenticated&) {
    return StateOf(api, "");
  }
}

Json SignIn(Api& api, Request& request) {
  RequireConsole(request);
  const security::Origin origin{kFrontend, request.caller().address};
  const Proof proof = Prove(api, origin, request);
  api.cookie.Give(request.exchange(), origin, proof.login, proof.until);
  return StateOf(api, proof.login);
}

Json SignOut(Api& /*api*/, Request& request) {
  RequireConsole(request);
  LoginCookie::Withdraw(request.exchange());
  return nullptr;
}

constexpr Route kRoutes[] = {
    {"GET console/login", Describe},
    {"POST console/login", SignIn},
    {"DELETE console/login", SignOut},
};

}  // namespace

std::span<const Route> LoginRoutes() { return kRoutes; }

}  // namespace foxtail::frontends::rest::console
