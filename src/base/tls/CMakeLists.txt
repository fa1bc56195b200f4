foxtail_library(foxtail_tls
  SOURCES
    certificates.cc encrypted_stream.cc identity.cc openssl.cc self_signed.cc trust.cc
  DEPS foxtail_settings OpenSSL::SSL)

foxtail_test(tls_test SOURCES tls_test.cc DEPS foxtail_tls)
