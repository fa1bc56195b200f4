#include <cstdlib>
#include <system_error>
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
  std::string pem;
  Owned<SSL_CTX> context;
};

using Source = Reloading<Loaded>;

Loaded Load(std::string pem) {
  Owned<SSL_CTX> context = NewContext();
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  X509_STORE* store = SSL_CTX_get_cert_store(context.get());
  // As in Java, what is trusted need not be a root.
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  for (const Owned<X509>& certificate : ParseCertificates(pem)) {
    Require(X509_STORE_add_cert(store, certificate.get()) == 1, "A certificate is refused");
  }
  return {std::move(pem), std::move(context)};
}

class ReloadingTrust final : public Trust {
 public:
  ReloadingTrust(std::string name, const std::function<std::string()>& read,
                 const std::string& password)
      : source_(
            std::move(name), [read] { return Source::Contents{read()}; },
            [password](const Source::Contents& files) {
              return Load(CertificatesIn(files.front(), password));
            }) {}

  [[nodiscard]] std::unique_ptr<Stream> Secure(FileDescriptor socket, const Endpoint& server,
                                               Duration patience,
                                               const std::stop_token& stop) const override {
    return ClientStream(source_.Get()->context.get(), std::move(socket), server, patience, stop);
  }

  [[nodiscard]] std::string pem() const override { return source_.Get()->pem; }

 private:
  const Source source_;
};

// OpenSSL's own default is a folder of the machine on which it was built.
fs::path SystemFile() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
  const char* given = std::getenv("SSL_CERT_FILE");
  if (given != nullptr && *given != '\0') return given;
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    std::error_code hidden;
    if (fs::exists(file, hidden)) return file;
  }
  throw Error(ErrorKind::kInvalidInput,
              "This machine has no file of trusted authorities. Name one, or set SSL_CERT_FILE");
}

}  // namespace

std::shared_ptr<const Trust> Trust::From(const Settings& settings) {
  if (!Enabled(settings)) return nullptr;
  if (const std::string file = kAuthorityFile.Get(settings); !file.empty()) return FromFile(file);
  return std::make_shared<ReloadingTrust>(
      "the gateway's chain, as what it trusts",
      [identity = Identity::From(settings)] { return identity->key_pair().chain; }, "");
}

std::shared_ptr<const Trust> Trust::FromFile(const fs::path& file, const std::string& password) {
  const fs::path found = file.empty() ? SystemFile() : file;
  return std::make_shared<ReloadingTrust>(
      "the trusted certificates in " + found.string(),
      [found] { return ReadCertificateFile(found); }, password);
}

std::shared_ptr<const Trust> Trust::FromPem(std::string_view pem) {
  return std::make_shared<ReloadingTrust>(
      "the trusted certificates", [text = std::string(pem)] { return text; }, "");
}

}  // namespace foxtail::tls
