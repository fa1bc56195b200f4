#include "protocols/sign_in.h"

#include <arrow/util/base64.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/text.h"

namespace foxtail::protocols {
namespace {

Authorizer Always(std::string value) {
  return [value = std::move(value)](const std::string&) { return value; };
}

ErrorKind KindOf(int status) {
  if (status >= 502 && status <= 504) return ErrorKind::kUnavailable;
  if (status >= 500) return ErrorKind::kInternal;
  if (status == 429) return ErrorKind::kLimitExceeded;
  if (status == 403) return ErrorKind::kDenied;
  return status == 404 ? ErrorKind::kInvalidHandle : ErrorKind::kInvalidInput;
}

}  // namespace

Authorizer Basic(const std::string& user, const std::string& password) {
  if (user.find(':') != std::string::npos) {
    throw Error(ErrorKind::kInvalidInput, "A user name cannot hold a colon");
  }
  return Always("Basic " + arrow::util::base64_encode(user + ':' + password));
}

Authorizer Bearer(std::string_view token) {
  token = Trim(token);
  if (token.empty()) throw Error(ErrorKind::kInvalidInput, "There is no token. Set FOXTAIL_TOKEN");
  if (std::ranges::any_of(token, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
    throw Error(ErrorKind::kInvalidInput, "A token must be one word of ASCII, without 'Bearer'");
  }
  return Always("Bearer " + std::string(token));
}

Authorizer Negotiate(security::kerberos::Initiator initiator) {
  return [initiator = std::move(initiator)](const std::string& host) {
    return "Negotiate " + arrow::util::base64_encode(initiator.SpnegoToken(host));
  };
}

void ThrowHttpFailure(int status, const std::string& body) {
  nlohmann::ordered_json answer = nlohmann::ordered_json::parse(body, nullptr, false);
  const bool has_message = answer.is_object() && answer["message"].is_string();
  const std::string message =
      has_message ? answer["message"].get<std::string>()
                  : fmt::format("The server answered {}: {}", status, Printable(body));
  if (status == 401) throw LoginRefused(message);
  throw Error(KindOf(status), message);
}

}  // namespace foxtail::protocols
