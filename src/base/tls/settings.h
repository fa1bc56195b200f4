#pragma once

#include "base/settings/registry.h"
#include "base/settings/value_types.h"

namespace foxtail::tls {

inline const Setting kEnabled{
    "foxtail.tls.enabled", value_types::Boolean(), "false", Scope::kGateway,
    "Whether every listener and every inner link uses [TLS](encryption.md)."};

inline const Setting kCertificateFile{
    "foxtail.tls.certificate.file", value_types::Text(), "", Scope::kGateway,
    "A PEM file with the gateway's certificate, and then any intermediate ones. New connections "
    "use what it holds at the time."};

inline const Setting kKeyFile{
    "foxtail.tls.key.file", value_types::Text(), "", Scope::kGateway,
    "A PEM file with the certificate's private key, unless the certificate's own file has it."};

inline const Setting kKeyPassword{"foxtail.tls.key.password", value_types::Text(), "",
                                  Scope::kGateway, "The password of that key, if it has one."};

inline const Setting kAuthorityFile{
    "foxtail.tls.ca.file", value_types::Text(), "", Scope::kGateway,
    "A PEM file with the authorities by which other gateways, the table store and PostgreSQL are "
    "checked. Without it, the first two are checked by the gateway's own chain."};

inline const Setting kKeystore{
    "foxtail.frontend.ssl.keystore.path", value_types::Text(), "", Scope::kGateway,
    "A PKCS #12 file with the certificate and its key, in place of PEM files."};

inline const Setting kKeystorePassword{"foxtail.frontend.ssl.keystore.password",
                                       value_types::Text(), "", Scope::kGateway,
                                       "The password of that file."};

inline const Setting kHttpKeystore{
    "foxtail.frontend.thrift.http.ssl.keystore.path", value_types::Text(), "", Scope::kGateway,
    "Kyuubi's second keystore. It serves every listener if no other certificate is given."};

inline const Setting kHttpKeystorePassword{"foxtail.frontend.thrift.http.ssl.keystore.password",
                                           value_types::Text(), "", Scope::kGateway,
                                           "The password of that file."};

inline const Setting kBinarySwitch{
    "foxtail.frontend.thrift.binary.ssl.enabled", value_types::Boolean(), "false", Scope::kGateway,
    "Kyuubi's switch for one listener. Here `true` turns TLS on for all."};

inline const Setting kHttpSwitch{"foxtail.frontend.thrift.http.use.SSL", value_types::Boolean(),
                                 "false", Scope::kGateway, "The same."};

// Whether a canonical key may be one of these.
[[nodiscard]] inline bool IsTlsKey(std::string_view key) {
  return StartsWithIgnoreCase(key, "foxtail.tls.") ||
         (StartsWithIgnoreCase(key, "foxtail.frontend.") &&
          ToLower(key).find(".ssl") != std::string::npos);
}

inline void DeclareSettings(SettingRegistry& registry) {
  registry.Add("Encryption", kEnabled, kCertificateFile, kKeyFile, kKeyPassword, kAuthorityFile,
               kKeystore, kKeystorePassword, kHttpKeystore, kHttpKeystorePassword, kBinarySwitch,
               kHttpSwitch);
}

}  // namespace foxtail::tls
