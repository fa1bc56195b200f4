#include "base/tls/openssl.h"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "base/error.h"

namespace foxtail::tls {
namespace {

// Without it, OpenSSL would ask at the terminal.
int GivePassword(char* buffer, int size, int /*writing*/, void* password) {
  const auto& text = *static_cast<const std::string*>(password);
  return static_cast<int>(text.copy(buffer, static_cast<std::size_t>(size)));
}

}  // namespace

std::string TakeCause() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason == nullptr ? "no reason is given" : reason;
}

void Require(bool succeeded, std::string_view action) {
  if (!succeeded) throw Error(ErrorKind::kInvalidInput, fmt::format("{}: {}", action, TakeCause()));
}

Owned<SSL_CTX> NewContext() {
  Owned<SSL_CTX> context(SSL_CTX_new(TLS_method()));
  Require(context && SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) == 1 &&
              SSL_CTX_set_cipher_list(context.get(), "ECDHE+AESGCM:ECDHE+CHACHA20") == 1,
          "Cannot set TLS up");
  // No session is resumed, so every connection sees the present certificate.
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
  return context;
}

Owned<BIO> Reader(std::string_view bytes) {
  Owned<BIO> reader(
      BIO_new_mem_buf(bytes.empty() ? "" : bytes.data(), static_cast<int>(bytes.size())));
  Require(reader != nullptr, "Cannot read");
  return reader;
}

Owned<BIO> Writer() {
  Owned<BIO> writer(BIO_new(BIO_s_mem()));
  Require(writer != nullptr, "Cannot write");
  return writer;
}

std::string Written(const Owned<BIO>& writer) {
  char* bytes = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(writer.get(), &bytes));
  return {bytes, size};
}

std::vector<Owned<X509>> ParseCertificates(std::string_view pem) {
  const Owned<BIO> reader = Reader(pem);
  std::vector<Owned<X509>> certificates;
  std::string none;
  ERR_clear_error();
  while (X509* certificate = PEM_read_bio_X509_AUX(reader.get(), nullptr, GivePassword, &none)) {
    certificates.emplace_back(certificate);
  }
  Require(ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE,
          fmt::format("Certificate {} is damaged", certificates.size() + 1));
  ERR_clear_error();
  if (certificates.empty()) {
    throw Error(ErrorKind::kInvalidInput, "There is no line -----BEGIN CERTIFICATE-----");
  }
  return certificates;
}

Owned<EVP_PKEY> ParseKey(std::string_view pem, const std::string& password) {
  Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(Reader(pem).get(), nullptr, GivePassword,
                                              const_cast<std::string*>(&password)));
  ERR_clear_error();
  if (key) return key;
  const auto has = [&](std::string_view text) { return pem.find(text) != std::string_view::npos; };
  if (!has("PRIVATE KEY-----")) throw Error(ErrorKind::kInvalidInput, "There is no private key");
  throw Error(ErrorKind::kInvalidInput, has("ENCRYPTED")
                                            ? "The private key's password is missing or wrong"
                                            : "The private key is damaged");
}

std::string ToPem(X509* certificate) {
  const Owned<BIO> writer = Writer();
  Require(PEM_write_bio_X509(writer.get(), certificate) == 1, "Cannot write a certificate");
  return Written(writer);
}

std::string ToPem(EVP_PKEY* key) {
  const Owned<BIO> writer = Writer();
  Require(PEM_write_bio_PrivateKey(writer.get(), key, nullptr, nullptr, 0, nullptr, nullptr) == 1,
          "Cannot write a key");
  return Written(writer);
}

}  // namespace foxtail::tls
