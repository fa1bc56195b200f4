foxtail_library(foxtail_jwt
  SOURCES base64url.cc key.cc key_cache.cc key_set.cc key_source.cc token.cc verifier.cc
  DEPS foxtail_http nlohmann_json::nlohmann_json OpenSSL::Crypto)

foxtail_test(jwt_test SOURCES jwt_test.cc DEPS foxtail_jwt)
foxtail_fuzzer(jwt_fuzz SOURCES jwt_fuzz.cc DEPS foxtail_jwt SEEDS fuzz_seeds)
