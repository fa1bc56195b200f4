#include <openssl/ec.h>
#include <openssl/x509v3.h>

#include "base/tls/context.h"
#include "base/tls/openssl.h"
#include "base/uuid.h"

namespace foxtail::tls {
namespace {

bool AddName(X509* certificate, const std::string& host) {
  const std::string name = (IsAddress(host) ? "IP:" : "DNS:") + host;
  X509_EXTENSION* extension =
      X509V3_EXT_nconf_nid(nullptr, nullptr, NID_subject_alt_name, name.c_str());
  const bool added = extension != nullptr && X509_add_ext(certificate, extension, -1) == 1;
  X509_EXTENSION_free(extension);
  return added;
}

}  // namespace

KeyPair KeyPair::SelfSigned(const std::string& host) {
  constexpr std::string_view kAction = "Cannot make a certificate";
  const Owned<EVP_PKEY> key(EVP_EC_gen("P-256"));
  const Owned<X509> owned(X509_new());
  Require(key && owned, kAction);
  X509* certificate = owned.get();
  X509_NAME* subject = X509_get_subject_name(certificate);
  const std::string name = "Foxtail " + Uuid::Random().ToString();
  // It is trusted for as long as its process is known, whatever the clocks say.
  Require(X509_set_version(certificate, X509_VERSION_3) == 1 &&
              ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
              ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), "20000101000000Z") == 1 &&
              ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), "99991231235959Z") == 1 &&
              X509_NAME_add_entry_by_NID(subject, NID_commonName, MBSTRING_ASC,
                                         reinterpret_cast<const unsigned char*>(name.c_str()), -1,
                                         -1, 0) == 1 &&
              X509_set_issuer_name(certificate, subject) == 1 &&
              X509_set_pubkey(certificate, key.get()) == 1 && AddName(certificate, host) &&
              X509_sign(certificate, key.get(), EVP_sha256()) > 0,
          kAction);
  return {ToPem(certificate), ToPem(key.get())};
}

}  // namespace foxtail::tls
