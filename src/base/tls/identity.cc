#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <utility>

#include "base/tls/certificates.h"
#include "base/tls/context.h"
#include "base/tls/encrypted_stream.h"
#include "base/tls/openssl.h"
#include "base/tls/reloading.h"
#include "base/tls/settings.h"

namespace foxtail::tls {
namespace {

namespace fs = std::filesystem;

struct Loaded {
  KeyPair pair;
  Owned<SSL_CTX> context;
};

using Source = Reloading<Loaded>;

Loaded Load(KeyPair pair, bool renewal) {
  Owned<SSL_CTX> context = NewContext();
  const std::vector<Owned<X509>> chain = ParseCertificates(pair.chain);
  const Owned<EVP_PKEY> key = ParseKey(pair.key);
  if (X509_check_private_key(chain.front().get(), key.get()) != 1) {
    ERR_clear_error();
    throw Error(ErrorKind::kInvalidInput, "The key does not belong to the first certificate");
  }
  Require(SSL_CTX_use_certificate(context.get(), chain.front().get()) == 1 &&
              SSL_CTX_use_PrivateKey(context.get(), key.get()) == 1,
          "The certificate is refused");
  for (const Owned<X509>& issuer : std::span(chain).subspan(1)) {
    Require(SSL_CTX_add1_chain_cert(context.get(), issuer.get()) == 1, "The chain is refused");
  }
  if (X509_cmp_current_time(X509_get0_notAfter(chain.front().get())) < 0) {
    if (renewal) throw Error(ErrorKind::kInvalidInput, "The certificate has expired");
    LogWarning("The TLS certificate has expired, so clients will refuse it");
  }
  return {std::move(pair), std::move(context)};
}

class ReloadingIdentity final : public Identity {
 public:
  // `read` gives the content of the certificate's file, and then of the key's.
  ReloadingIdentity(std::string name, std::function<Source::Contents()> read,
                    const std::string& password)
      : source_(std::move(name), std::move(read),
                [password, renewal = false](const Source::Contents& files) mutable {
                  return Load(
                      {CertificatesIn(files.front(), password), KeyIn(files.back(), password)},
                      std::exchange(renewal, true));
                }) {}

  [[nodiscard]] std::unique_ptr<Stream> Accept(FileDescriptor socket) const override {
    return ServerStream(source_.Get()->context.get(), std::move(socket));
  }

  [[nodiscard]] KeyPair key_pair() const override { return source_.Get()->pair; }

  [[nodiscard]] bool Names(const std::string& host) const override {
    const auto loaded = source_.Get();
    X509* own = SSL_CTX_get0_certificate(loaded->context.get());
    return IsAddress(host) ? X509_check_ip_asc(own, host.c_str(), 0) == 1
                           : X509_check_host(own, host.data(), host.size(),
                                             X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS, nullptr) == 1;
  }

 private:
  const Source source_;
};

// An empty `key` is in the certificate's file.
std::shared_ptr<const Identity> FromFiles(const fs::path& certificate, const fs::path& key,
                                          const std::string& password) {
  std::string name = "the TLS certificate " + certificate.string();
  if (!key.empty()) name += " with the key " + key.string();
  const auto read = [certificate, key] {
    Source::Contents contents{ReadCertificateFile(certificate)};
    if (!key.empty()) contents.push_back(ReadCertificateFile(key));
    return contents;
  };
  return std::make_shared<ReloadingIdentity>(name, read, password);
}

}  // namespace

bool Enabled(const Settings& settings) {
  if (kEnabled.Get(settings) || kBinarySwitch.Get(settings) || kHttpSwitch.Get(settings)) {
    return true;
  }
  if (!kCertificateFile.Get(settings).empty() && !settings.contains(kEnabled.key())) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("{} is given, but TLS is not on: set {} to true, or to false",
                            kCertificateFile.key(), kEnabled.key()));
  }
  return false;
}

std::shared_ptr<const Identity> Identity::From(const Settings& settings) {
  if (!Enabled(settings)) return nullptr;
  if (const std::string file = kCertificateFile.Get(settings); !file.empty()) {
    return FromFiles(file, kKeyFile.Get(settings), kKeyPassword.Get(settings));
  }
  if (const std::string file = kKeystore.Get(settings); !file.empty()) {
    return FromFiles(file, {}, kKeystorePassword.Get(settings));
  }
  if (const std::string file = kHttpKeystore.Get(settings); !file.empty()) {
    return FromFiles(file, {}, kHttpKeystorePassword.Get(settings));
  }
  throw Error(ErrorKind::kInvalidInput,
              fmt::format("TLS is on, but there is no certificate: set {} and {}, or {}",
                          kCertificateFile.key(), kKeyFile.key(), kKeystore.key()));
}

std::shared_ptr<const Identity> Identity::FromPem(const KeyPair& pair) {
  return std::make_shared<ReloadingIdentity>(
      "a TLS certificate", [pair] { return Source::Contents{pair.chain, pair.key}; }, "");
}

}  // namespace foxtail::tls
