#include "frontends/hive/sasl_sign_in.h"

#include <fmt/format.h>

#include <utility>

#include "protocols/sasl.h"

namespace foxtail::frontends::hive {

using protocols::SaslStatus;

SaslSignIn::SaslSignIn(security::Authenticator& authenticator, std::string address)
    : authenticator_(authenticator), origin_{"thrift", std::move(address)} {}

std::string SaslSignIn::Offer() const {
  if (!authenticator_.takes_kerberos()) return "PLAIN";
  return authenticator_.takes_passwords() || authenticator_.takes_tokens() ? "GSSAPI and PLAIN"
                                                                           : "GSSAPI";
}

void SaslSignIn::Start(std::string_view mechanism) {
  if (mechanism == "PLAIN") return;
  if (mechanism == "GSSAPI" && authenticator_.takes_kerberos()) {
    gssapi_ = authenticator_.BeginGssapi();
    return;
  }
  const std::string why = fmt::format("Unsupported mechanism type {}; this server offers {}",
                                      Printable(mechanism, 40), Offer());
  if (authenticator_.required()) authenticator_.Refuse(origin_, "SASL", why);
  throw Error(ErrorKind::kInvalidInput, why);
}

std::string SaslSignIn::Answer(std::string_view response) {
  std::string challenge;
  if (gssapi_) {
    challenge = authenticator_.StepGssapi(origin_, *gssapi_, response);
    if (gssapi_->complete()) login_ = gssapi_->user();
  } else {
    const auto [user, password] = protocols::PlainCredentials::Parse(response);
    login_ = authenticator_.WithPassword(origin_, user, password);
  }
  return protocols::SaslMessage{login_ ? SaslStatus::kComplete : SaslStatus::kOk, challenge}
      .Encode();
}

void SaslSignIn::Skip() {
  if (!authenticator_.required()) return;
  authenticator_.Refuse(origin_, "NOSASL", "this server needs SASL, and offers " + Offer());
}

security::kerberos::SaslExchange* SaslSignIn::layer() const {
  return login_ && gssapi_ && gssapi_->wraps() ? gssapi_.get() : nullptr;
}

}  // namespace foxtail::frontends::hive
