#pragma once

#include <openssl/pkcs12.h>
#include <openssl/ssl.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

// OpenSSL's objects, for this folder alone. Failures throw Error.
namespace foxtail::tls {

struct Free {
  void operator()(BIO* object) const { BIO_free(object); }
  void operator()(EVP_PKEY* object) const { EVP_PKEY_free(object); }
  void operator()(PKCS12* object) const { PKCS12_free(object); }
  void operator()(SSL* object) const { SSL_free(object); }
  void operator()(SSL_CTX* object) const { SSL_CTX_free(object); }
  void operator()(X509* object) const { X509_free(object); }
};

template <typename T>
using Owned = std::unique_ptr<T, Free>;

// Why this thread's last call to OpenSSL failed.
[[nodiscard]] std::string TakeCause();
// Throws "<action>: <cause>" unless `succeeded`.
void Require(bool succeeded, std::string_view action);

// With the versions and ciphers that both ends keep to.
[[nodiscard]] Owned<SSL_CTX> NewContext();

// `bytes` must outlive it.
[[nodiscard]] Owned<BIO> Reader(std::string_view bytes);
[[nodiscard]] Owned<BIO> Writer();
[[nodiscard]] std::string Written(const Owned<BIO>& writer);

// Both skip the other kinds of block, and fail if there is none of theirs.
[[nodiscard]] std::vector<Owned<X509>> ParseCertificates(std::string_view pem);
[[nodiscard]] Owned<EVP_PKEY> ParseKey(std::string_view pem, const std::string& password = {});

[[nodiscard]] std::string ToPem(X509* certificate);
[[nodiscard]] std::string ToPem(EVP_PKEY* key);

}  // namespace foxtail::tls
