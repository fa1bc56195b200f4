#include "base/tls/certificates.h"

#include <openssl/err.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/tls/openssl.h"

namespace foxtail::tls {
namespace {

bool IsBinary(std::string_view bytes) {
  if (bytes.starts_with("\xFE\xED\xFE\xED") || bytes.starts_with("\xCE\xCE\xCE\xCE")) {
    throw Error(ErrorKind::kUnsupported,
                "It is a JKS or JCEKS keystore. Convert it: keytool -importkeystore -srckeystore "
                "OLD -destkeystore NEW -deststoretype PKCS12");
  }
  // An ASN.1 sequence that is too long for a short length.
  return bytes.size() > 1 && bytes[0] == 0x30 && static_cast<unsigned char>(bytes[1]) >= 0x80;
}

// What counts in PEM is ASCII, so dropping the rest undoes UTF-16 and byte order marks.
std::string CleanPem(std::string_view bytes) {
  std::string text(bytes);
  std::erase_if(text, [](unsigned char c) { return c == 0 || c >= 0x80; });
  std::ranges::replace(text, '\r', '\n');
  // Files that lack a final line break get joined.
  for (std::size_t at = 0; (at = text.find("----------BEGIN", at)) != std::string::npos;) {
    text.insert(at + 5, 1, '\n');
  }
  std::string pem;
  for (const std::string& line : SplitList(text, '\n')) {
    // An empty line ends the headers of a key that is encrypted in the old way.
    pem += line + (line.starts_with("DEK-Info:") ? "\n\n" : "\n");
  }
  return pem;
}

struct Keystore {
  Owned<EVP_PKEY> key;
  std::string certificates;  // The key's own comes first.
};

Keystore OpenKeystore(std::string_view bytes, const std::string& password) {
  const Owned<PKCS12> file(d2i_PKCS12_bio(Reader(bytes).get(), nullptr));
  ERR_clear_error();
  if (!file) throw Error(ErrorKind::kInvalidInput, "It is neither PEM nor PKCS #12");
  EVP_PKEY* key = nullptr;
  X509* own = nullptr;
  STACK_OF(X509)* others = nullptr;
  if (PKCS12_parse(file.get(), password.c_str(), &key, &own, &others) != 1) {
    const bool locked = ERR_GET_REASON(ERR_peek_last_error()) == PKCS12_R_MAC_VERIFY_FAILURE;
    const std::string cause = TakeCause();
    throw Error(ErrorKind::kInvalidInput,
                locked ? "The keystore's password is missing or wrong"
                       : "The keystore cannot be decrypted (" + cause +
                             "). If Java 8 made it, export it again with AES");
  }
  Keystore keystore{.key = Owned<EVP_PKEY>(key)};
  std::vector<Owned<X509>> certificates;
  if (own != nullptr) certificates.emplace_back(own);
  while (sk_X509_num(others) > 0) certificates.emplace_back(sk_X509_shift(others));
  sk_X509_free(others);
  for (const auto& certificate : certificates) keystore.certificates += ToPem(certificate.get());
  return keystore;
}

int MarkAsTrusted(PKCS12_SAFEBAG* bag, void* /*unused*/) {
  STACK_OF(X509_ATTRIBUTE)* attributes = nullptr;
  X509_ATTRIBUTE* usage = X509_ATTRIBUTE_create(NID_oracle_jdk_trustedkeyusage, V_ASN1_OBJECT,
                                                OBJ_nid2obj(NID_anyExtendedKeyUsage));
  const bool added = usage != nullptr && X509at_add1_attr(&attributes, usage) != nullptr;
  X509_ATTRIBUTE_free(usage);
  if (!added) return -1;
  PKCS12_SAFEBAG_set0_attrs(bag, attributes);
  return 1;
}

}  // namespace

std::string CertificatesIn(std::string_view bytes, const std::string& password) {
  const std::string given =
      IsBinary(bytes) ? OpenKeystore(bytes, password).certificates : CleanPem(bytes);
  std::string pem;
  for (const auto& certificate : ParseCertificates(given)) pem += ToPem(certificate.get());
  return pem;
}

std::string KeyIn(std::string_view bytes, const std::string& password) {
  const Owned<EVP_PKEY> key =
      IsBinary(bytes) ? OpenKeystore(bytes, password).key : ParseKey(CleanPem(bytes), password);
  if (!key) throw Error(ErrorKind::kInvalidInput, "There is no private key");
  return ToPem(key.get());
}

std::string JavaTrustStore(std::string_view pem, const std::string& password) {
  const std::vector<Owned<X509>> certificates = ParseCertificates(pem);
  STACK_OF(X509)* list = sk_X509_new_null();
  for (const auto& certificate : certificates) sk_X509_push(list, certificate.get());
  constexpr int kNotEncrypted = -1;
  const Owned<PKCS12> file(PKCS12_create_ex2(password.c_str(), nullptr, nullptr, nullptr, list, 0,
                                             kNotEncrypted, 0, 1, 0, nullptr, nullptr,
                                             MarkAsTrusted, nullptr));
  sk_X509_free(list);
  const Owned<BIO> writer = Writer();
  Require(file && i2d_PKCS12_bio(writer.get(), file.get()) == 1, "Cannot make a trust store");
  return Written(writer);
}

}  // namespace foxtail::tls
