foxtail_library(foxtail_ldap
  SOURCES connection.cc directory.cc layout.cc lookup.cc names.cc servers.cc
  DEPS foxtail_settings foxtail_tls PkgConfig::ldap)

foxtail_test(ldap_test SOURCES ldap_test.cc DEPS foxtail_ldap)
