#pragma once

#include <string>
#include <string_view>

// The formats in which certificates and keys are kept. Failures throw Error.
namespace foxtail::tls {

// `bytes` are a file's: PEM, however an editor has saved it, or PKCS #12. These give clean PEM.
[[nodiscard]] std::string CertificatesIn(std::string_view bytes, const std::string& password);
[[nodiscard]] std::string KeyIn(std::string_view bytes, const std::string& password);

// A PKCS #12 file by which Java trusts the certificates of `pem`.
[[nodiscard]] std::string JavaTrustStore(std::string_view pem, const std::string& password);

}  // namespace foxtail::tls
