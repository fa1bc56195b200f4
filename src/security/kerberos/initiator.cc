#include "security/kerberos/initiator.h"

#include <fmt/format.h>

#include <atomic>
#include <bit>
#include <future>
#include <optional>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "security/kerberos/gss.h"
#include "security/kerberos/library.h"
#include "security/kerberos/sasl_layer.h"

namespace foxtail::security::kerberos {
namespace {

// A context whose first token has been made, after which it needs no KDC.
struct Opening {
  gss::Credential credential;
  gss::Name server;
  gss::Context context;
  std::string token;
};

gss::Name ServerName(const std::string& principal, const std::string& host) {
  const std::size_t slash = principal.find('/');
  if (slash == std::string::npos || principal.find('@') != std::string::npos) {
    return gss::Principal(FullPrincipal(principal, host));
  }
  const std::string instance = principal.substr(slash + 1);
  return gss::ServiceOn(principal.substr(0, slash), instance == "_HOST" ? host : instance);
}

class Client final : public SaslClient {
 public:
  Client(Opening opening, QopSet allowed) : opening_(std::move(opening)), allowed_(allowed) {}

  std::string Step(std::string_view challenge) override {
    if (!opening_.token.empty()) return std::exchange(opening_.token, {});
    if (!opening_.context.established()) return CheckServer(challenge);

    const LayerTerms offer = LayerTerms::Read(opening_.context, challenge);
    const auto qop = std::bit_floor(static_cast<std::uint8_t>(offer.layers.bits & allowed_.bits));
    if (qop == 0) {
      throw Error(ErrorKind::kDenied, fmt::format("The server's protection (saslQop) is {}, not {}",
                                                  offer.layers.ToString(), allowed_.ToString()));
    }
    std::string choice = LayerTerms{.layers = {qop}}.Write(opening_.context);
    layer_.emplace(std::move(opening_.context), qop, offer.max_frame_bytes);
    return choice;
  }

  [[nodiscard]] bool complete() const override { return layer_.has_value(); }
  [[nodiscard]] bool wraps() const override { return layer_.value().wraps(); }
  [[nodiscard]] std::size_t max_plain_bytes() const override {
    return layer_.value().max_plain_bytes();
  }
  std::string Wrap(std::string_view plain) override { return layer_.value().Wrap(plain); }
  std::string Unwrap(std::string_view wrapped) override { return layer_.value().Unwrap(wrapped); }

 private:
  std::string CheckServer(std::string_view proof) {
    try {
      return opening_.context.Initiate(opening_.credential, opening_.server,
                                       gss::Mechanism::kKerberos, proof);
    } catch (const Error& error) {
      throw Error(ErrorKind::kDenied,
                  fmt::format("The server has not proved who it is: {}", error.what()));
    }
  }

  Opening opening_;
  QopSet allowed_;
  std::optional<SaslLayer> layer_;
};

}  // namespace

class Initiator::Tickets : public std::enable_shared_from_this<Tickets> {
 public:
  Tickets(Login login, std::string service)
      : login_(std::move(login)), service_(std::move(service)) {}

  // The library may wait for a silent KDC for ever, so it has a thread that can be left behind.
  Opening OpenInTime(const std::string& host, gss::Mechanism mechanism) {
    std::packaged_task<Opening()> task(
        [self = shared_from_this(), host, mechanism] { return self->Open(host, mechanism); });
    std::future<Opening> opening = task.get_future();
    std::thread worker(std::move(task));
    if (opening.wait_for(login_.kdc_patience) == std::future_status::timeout) {
      worker.detach();
      throw Error(ErrorKind::kDenied,
                  fmt::format("No Kerberos ticket: the KDC has not answered in {} ms",
                              login_.kdc_patience.count()));
    }
    worker.join();
    try {
      return opening.get();
    } catch (const Error& error) {
      throw Error(ErrorKind::kDenied, error.what());
    }
  }

 private:
  Opening Open(const std::string& host, gss::Mechanism mechanism) {
    Opening opening{.credential = login_.keytab.empty() ? FromCache() : FromKeytab(),
                    .server = ServerName(service_, host)};
    try {
      opening.token = opening.context.Initiate(opening.credential, opening.server, mechanism, "");
    } catch (const Error& error) {
      throw Error(ErrorKind::kDenied,
                  fmt::format("No Kerberos ticket for {}: {}", Printable(service_), error.what()));
    }
    return opening;
  }

  [[nodiscard]] gss::Credential FromCache() const {
    std::map<std::string, std::string> store;
    if (!login_.ticket_cache.empty()) store["ccache"] = login_.ticket_cache;
    try {
      return gss::Acquire(login_.principal.empty() ? nullptr : gss::Principal(login_.principal),
                          GSS_C_INITIATE, store);
    } catch (const Error& error) {
      throw Error(ErrorKind::kDenied,
                  fmt::format("{}. Run kinit, or give a principal and its keytab", error.what()));
    }
  }

  // GSS-API logs in again as need be. It could do so the first time too, but hides why that fails.
  gss::Credential FromKeytab() {
    if (!logged_in_) cache_.LogIn(login_.principal, login_.keytab);
    logged_in_ = true;
    return gss::Acquire(
        gss::Principal(login_.principal), GSS_C_INITIATE,
        {{"ccache", cache_.name()}, {"client_keytab", "FILE:" + login_.keytab.string()}});
  }

  const Login login_;
  const std::string service_;
  const MemoryCache cache_;
  std::atomic<bool> logged_in_ = false;
};

Initiator::Initiator(Login login, std::string service)
    : tickets_(std::make_shared<Tickets>(std::move(login), std::move(service))) {}

std::unique_ptr<SaslClient> Initiator::BeginSasl(const std::string& host, QopSet allowed) const {
  return std::make_unique<Client>(tickets_->OpenInTime(host, gss::Mechanism::kKerberos), allowed);
}

std::string Initiator::SpnegoToken(const std::string& host) const {
  return tickets_->OpenInTime(host, gss::Mechanism::kSpnego).token;
}

}  // namespace foxtail::security::kerberos
