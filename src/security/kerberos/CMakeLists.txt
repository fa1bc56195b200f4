foxtail_library(foxtail_kerberos
  SOURCES acceptor.cc gss.cc initiator.cc library.cc name_rules.cc qop.cc sasl_layer.cc
  DEPS foxtail_settings PkgConfig::krb5)
target_link_libraries(foxtail_kerberos PRIVATE re2::re2)

foxtail_test(kerberos_test SOURCES name_rules_test.cc DEPS foxtail_kerberos)
