add_subdirectory(access)
add_subdirectory(jwt)
add_subdirectory(kerberos)
add_subdirectory(ldap)
add_subdirectory(passwords)

foxtail_library(foxtail_authority
  SOURCES audit.cc authority.cc groups.cc proxy_rules.cc redaction.cc settings.cc
  DEPS foxtail_access foxtail_settings nlohmann_json::nlohmann_json)

foxtail_library(foxtail_authenticator
  SOURCES authenticator.cc cookies.cc failure_limiter.cc remembered_check.cc
  DEPS foxtail_authority foxtail_jwt foxtail_kerberos foxtail_ldap foxtail_passwords foxtail_signing)

foxtail_test(security_test SOURCES authority_test.cc sign_in_test.cc DEPS foxtail_authenticator)
