#include "security/jwt/key.h"

#include <fmt/format.h>
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace foxtail::security::jwt {
namespace {

struct Free {
  void operator()(BIGNUM* number) const { BN_free(number); }
  void operator()(ECDSA_SIG* signature) const { ECDSA_SIG_free(signature); }
  void operator()(EVP_MD_CTX* context) const { EVP_MD_CTX_free(context); }
  void operator()(EVP_PKEY_CTX* context) const { EVP_PKEY_CTX_free(context); }
  void operator()(OSSL_PARAM* parameters) const { OSSL_PARAM_free(parameters); }
  void operator()(OSSL_PARAM_BLD* builder) const { OSSL_PARAM_BLD_free(builder); }
};

template <typename T>
using Owned = std::unique_ptr<T, Free>;

void Require(bool holds, std::string_view otherwise = "OpenSSL refuses it") {
  if (holds) return;
  ERR_clear_error();  // Or this thread's next use of TLS would find it.
  throw Error(ErrorKind::kInvalidInput, std::string(otherwise));
}

const unsigned char* Bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

Owned<BIGNUM> Number(std::string_view bytes) {
  Owned<BIGNUM> number(BN_bin2bn(Bytes(bytes), static_cast<int>(bytes.size()), nullptr));
  Require(number != nullptr);
  return number;
}

EVP_PKEY* Import(const char* type, OSSL_PARAM_BLD* builder) {
  const Owned<OSSL_PARAM> parameters(OSSL_PARAM_BLD_to_param(builder));
  const Owned<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr));
  EVP_PKEY* key = nullptr;
  Require(parameters && context && EVP_PKEY_fromdata_init(context.get()) == 1 &&
          EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get()) == 1);
  return key;
}

EVP_PKEY* ImportRsa(const KeyFields& fields, OSSL_PARAM_BLD* builder) {
  const Owned<BIGNUM> n = Number(fields.n);
  const Owned<BIGNUM> e = Number(fields.e);
  Require(BN_num_bits(n.get()) >= Key::kMinRsaBits && BN_num_bits(n.get()) <= Key::kMaxRsaBits,
          fmt::format("RSA needs {} to {} bits", Key::kMinRsaBits, Key::kMaxRsaBits));
  Require(BN_is_odd(e.get()) == 1 && BN_num_bits(e.get()) > 1 && BN_num_bits(e.get()) <= 64,
          "its exponent is unsound");
  Require(OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, n.get()) == 1 &&
          OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_E, e.get()) == 1);
  return Import("RSA", builder);
}

EVP_PKEY* ImportPoint(const KeyFields& fields, const Algorithm& algorithm,
                      OSSL_PARAM_BLD* builder) {
  const std::size_t size = algorithm.coordinate_bytes;
  std::string point = fields.x;
  const bool is_ecdsa = algorithm.scheme == Scheme::kEcdsa;
  if (is_ecdsa) {
    // Some issuers drop leading zeros.
    const auto padded = [size](const std::string& number) {
      Require(number.size() <= size, "its point does not fit its curve");
      return std::string(size - number.size(), '\0') + number;
    };
    point = char{POINT_CONVERSION_UNCOMPRESSED} + padded(fields.x) + padded(fields.y);
    Require(OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME,
                                            fields.curve.c_str(), 0) == 1);
  }
  Require(OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY, point.data(),
                                           point.size()) == 1);
  return Import(is_ecdsa ? "EC" : fields.curve.c_str(), builder);
}

// JWS writes ECDSA's two numbers side by side, and OpenSSL wants DER.
std::string ToDer(std::string_view signature) {
  const Owned<ECDSA_SIG> pair(ECDSA_SIG_new());
  Owned<BIGNUM> r = Number(signature.substr(0, signature.size() / 2));
  Owned<BIGNUM> s = Number(signature.substr(signature.size() / 2));
  Require(pair && ECDSA_SIG_set0(pair.get(), r.release(), s.release()) == 1);
  std::string der(static_cast<std::size_t>(std::max(i2d_ECDSA_SIG(pair.get(), nullptr), 0)), '\0');
  auto* end = reinterpret_cast<unsigned char*>(der.data());
  Require(!der.empty() && i2d_ECDSA_SIG(pair.get(), &end) > 0);
  return der;
}

bool GoesWith(const Algorithm& algorithm, const KeyFields& fields) {
  return algorithm.key_type == fields.type && algorithm.curve == fields.curve &&
         (fields.algorithm.empty() || algorithm.name == fields.algorithm);
}

}  // namespace

Key::Key(KeyFields fields) : fields_(std::move(fields)) {
  const auto* algorithm = std::ranges::find_if(
      kAlgorithms, [&](const Algorithm& each) { return GoesWith(each, fields_); });
  Require(algorithm != std::end(kAlgorithms), "its kty, crv and alg are not a supported kind");
  const Owned<OSSL_PARAM_BLD> builder(OSSL_PARAM_BLD_new());
  Require(builder != nullptr);
  key_.reset(fields_.type == "RSA" ? ImportRsa(fields_, builder.get())
                                   : ImportPoint(fields_, *algorithm, builder.get()),
             EVP_PKEY_free);
}

bool Key::Fits(std::string_view algorithm, std::string_view id) const {
  return (id.empty() || fields_.id.empty() || id == fields_.id) && Find(algorithm) != nullptr;
}

bool Key::Verifies(std::string_view algorithm, std::string_view text,
                   std::string_view signature) const {
  const Algorithm* found = Find(algorithm);
  if (found == nullptr) return false;
  std::string der;
  if (found->scheme == Scheme::kEcdsa) {
    if (signature.size() != 2 * found->coordinate_bytes) return false;
    der = ToDer(signature);
    signature = der;
  }
  const Owned<EVP_MD_CTX> context(EVP_MD_CTX_new());
  EVP_PKEY_CTX* options = nullptr;  // The context owns it.
  bool verified = context && EVP_DigestVerifyInit_ex(context.get(), &options, found->digest,
                                                     nullptr, nullptr, key_.get(), nullptr) == 1;
  if (verified && found->scheme == Scheme::kPss) {
    verified = EVP_PKEY_CTX_set_rsa_padding(options, RSA_PKCS1_PSS_PADDING) > 0 &&
               EVP_PKEY_CTX_set_rsa_pss_saltlen(options, RSA_PSS_SALTLEN_DIGEST) > 0;
  }
  verified = verified && EVP_DigestVerify(context.get(), Bytes(signature), signature.size(),
                                          Bytes(text), text.size()) == 1;
  ERR_clear_error();
  return verified;
}

const Algorithm* Key::Find(std::string_view algorithm) const {
  for (const Algorithm& each : kAlgorithms) {
    if (each.name == algorithm && GoesWith(each, fields_)) return &each;
  }
  return nullptr;
}

}  // namespace foxtail::security::jwt
