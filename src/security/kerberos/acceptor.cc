#include "security/kerberos/acceptor.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <bit>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/file_descriptor.h"
#include "base/sockets.h"
#include "security/kerberos/gss.h"
#include "security/kerberos/library.h"
#include "security/kerberos/sasl_layer.h"
#include "security/kerberos/settings.h"

namespace foxtail::security::kerberos {
namespace {

constexpr std::size_t kMaxTokenBytes = std::size_t{1} << 16;

[[noreturn]] void Refuse(const std::string& why) { throw Error(ErrorKind::kDenied, why); }

// Named even if it is the default, so that no variable of the environment can turn it off.
std::string ReplayCache(const Settings& settings) {
  const std::string file = kReplayCache.Get(settings);
  if (file.empty()) return "dfl:";
  if (!FileDescriptor(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600))) {
    throw Error::FromErrno(fmt::format("Cannot open {}, the {}", file, kReplayCache.key()));
  }
  return "file2:" + file;
}

// The gateway's principals, and what becomes of a ticket for one. Thread-safe.
class Services {
 public:
  enum class Use { kSasl, kHttp };

  explicit Services(const Settings& settings)
      : rules_(kNameRules.Get(settings)), realm_(DefaultRealm()) {
    Add(settings, kPrincipal, kKeytab);
    has_sasl_ = !services_.empty();
    Add(settings, kSpnegoPrincipal, kSpnegoKeytab.Get(settings).empty() ? kKeytab : kSpnegoKeytab);
    if (services_.empty()) {
      throw Error(ErrorKind::kInvalidInput,
                  fmt::format("Kerberos needs {} and {}", kPrincipal.key(), kKeytab.key()));
    }
    const std::string& own = services_.front().principal;
    if (realm_.empty()) realm_ = own.substr(own.rfind('@') + 1);
  }

  Negotiated Accept(Use use, std::string_view token, gss::Context& context) const {
    if (use == Use::kSasl && !has_sasl_) Refuse("This gateway takes Kerberos only over HTTP");
    if (token.empty() || token.size() > kMaxTokenBytes) {
      Refuse(fmt::format("A Kerberos token must have 1 to {} bytes", kMaxTokenBytes));
    }
    std::string reply = AcceptAsAny(
        std::span(services_).first(use == Use::kSasl ? 1 : services_.size()), token, context);
    return {context.client(), rules_.UserOf(context.client(), realm_), std::move(reply)};
  }

 private:
  struct Service {
    std::string principal;
    gss::Credential credential;
  };

  void Add(const Settings& settings, const Setting<std::string>& principal,
           const Setting<std::string>& keytab) {
    if (principal.Get(settings).empty()) return;
    if (keytab.Get(settings).empty()) {
      throw Error(ErrorKind::kInvalidInput,
                  fmt::format("{} needs {}", principal.key(), keytab.key()));
    }
    const std::string name = FullPrincipal(principal.Get(settings), HostName());
    const std::map<std::string, std::string> store{{"keytab", "FILE:" + keytab.Get(settings)},
                                                   {"rcache", ReplayCache(settings)}};
    try {
      services_.push_back({name, gss::Acquire(gss::Principal(name), GSS_C_ACCEPT, store)});
    } catch (const Error& error) {
      throw Error(ErrorKind::kInvalidInput, fmt::format("Cannot use {}={} for {}: {}", keytab.key(),
                                                        keytab.Get(settings), name, error.what()));
    }
  }

  std::string AcceptAsAny(std::span<const Service> services, std::string_view token,
                          gss::Context& context) const {
    // The replay cache's file lock may keep only other processes out.
    const std::lock_guard lock(mutex_);
    std::string reason;
    for (const Service& service : services) {
      try {
        return context.Accept(service.credential, token);
      } catch (const Error& error) {
        reason = error.what();
        // SPNEGO hides the code, but only a complaint of the wrong key names the principal tried.
        if (reason.find(service.principal) == std::string::npos) break;
      }
    }
    Refuse("The Kerberos ticket is refused: " + reason);
  }

  NameRules rules_;
  std::string realm_;
  std::vector<Service> services_;
  bool has_sasl_ = false;  // Whether the first of them serves SASL.
  mutable std::mutex mutex_;
};

class Exchange final : public SaslExchange {
 public:
  Exchange(std::shared_ptr<const Services> services, QopSet offered)
      : services_(std::move(services)), offered_(offered) {}

  std::string Step(std::string_view response) override {
    // A step that throws leaves the exchange ended.
    switch (std::exchange(awaited_, Awaited::kNothing)) {
      case Awaited::kTicket:
        client_ = services_->Accept(Services::Use::kSasl, response, context_);
        if (client_.reply.empty()) return Offer();
        awaited_ = Awaited::kAcknowledgement;
        return client_.reply;
      case Awaited::kAcknowledgement:
        if (response.empty()) return Offer();
        break;
      case Awaited::kChoice:
        Agree(LayerTerms::Read(context_, response));
        return "";
      case Awaited::kNothing:
        break;
    }
    Refuse("A SASL GSSAPI message is out of its turn");
  }

  [[nodiscard]] bool complete() const override { return layer_.has_value(); }
  [[nodiscard]] const std::string& principal() const override { return client_.principal; }
  [[nodiscard]] const std::string& user() const override { return client_.user; }
  [[nodiscard]] bool wraps() const override { return layer_.value().wraps(); }
  [[nodiscard]] std::size_t max_plain_bytes() const override {
    return layer_.value().max_plain_bytes();
  }
  std::string Wrap(std::string_view plain) override { return layer_.value().Wrap(plain); }
  std::string Unwrap(std::string_view wrapped) override { return layer_.value().Unwrap(wrapped); }

 private:
  enum class Awaited { kTicket, kAcknowledgement, kChoice, kNothing };

  std::string Offer() {
    std::string offer = LayerTerms{.layers = offered_}.Write(context_);
    awaited_ = Awaited::kChoice;
    return offer;
  }

  void Agree(const LayerTerms& choice) {
    const std::uint8_t qop = choice.layers.bits;
    if (!std::has_single_bit(qop) || (qop & offered_.bits) == 0) {
      Refuse(fmt::format("The protection (saslQop) must be {}, not {}", offered_.ToString(),
                         choice.layers.ToString()));
    }
    const std::string& other = choice.acting_for;
    if (!other.empty() && other != principal() && other != user()) {
      Refuse(fmt::format("{} cannot sign in as {}; to act for a user, set hive.server2.proxy.user",
                         principal(), Printable(other)));
    }
    layer_.emplace(std::move(context_), qop, choice.max_frame_bytes);
  }

  std::shared_ptr<const Services> services_;
  QopSet offered_;
  Awaited awaited_ = Awaited::kTicket;
  gss::Context context_;
  Negotiated client_;
  std::optional<SaslLayer> layer_;
};

class KeytabAcceptor final : public Acceptor {
 public:
  explicit KeytabAcceptor(const Settings& settings)
      : services_(std::make_shared<const Services>(settings)), offered_(kQop.Get(settings)) {}

  [[nodiscard]] std::unique_ptr<SaslExchange> BeginSasl() const override {
    return std::make_unique<Exchange>(services_, offered_);
  }

  [[nodiscard]] Negotiated AcceptSpnego(std::string_view token) const override {
    gss::Context context;
    return services_->Accept(Services::Use::kHttp, token, context);
  }

 private:
  std::shared_ptr<const Services> services_;
  QopSet offered_;
};

}  // namespace

std::unique_ptr<Acceptor> MakeAcceptor(const Settings& settings) {
  return std::make_unique<KeytabAcceptor>(settings);
}

}  // namespace foxtail::security::kerberos
