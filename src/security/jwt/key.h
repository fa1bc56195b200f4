#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>

#include "security/jwt/algorithm.h"

namespace foxtail::security::jwt {

// The members of a JWK (RFC 7517), with its numbers decoded. What it lacks is empty.
struct KeyFields {
  std::string id;
  std::string type;
  std::string curve;
  std::string algorithm;
  std::string n, e;  // Of RSA.
  std::string x, y;  // Of a curve.
};

// A public key. Thread-safe.
class Key {
 public:
  static constexpr int kMinRsaBits = 2048;
  static constexpr int kMaxRsaBits = 8192;

  // Throws Error if it is malformed or weak, or goes with no algorithm.
  explicit Key(KeyFields fields);

  // Whether a token with this header may be from this key. An absent id matches any.
  [[nodiscard]] bool Fits(std::string_view algorithm, std::string_view id) const;
  // False too if the algorithm does not go with the key.
  [[nodiscard]] bool Verifies(std::string_view algorithm, std::string_view text,
                              std::string_view signature) const;

 private:
  const Algorithm* Find(std::string_view algorithm) const;

  KeyFields fields_;
  std::shared_ptr<EVP_PKEY> key_;
};

}  // namespace foxtail::security::jwt
