foxtail_library(foxtail_passwords
  SOURCES hashes.cc lines.cc password_file.cc
  DEPS foxtail_settings foxtail_signing PkgConfig::libxcrypt)

foxtail_test(passwords_test SOURCES passwords_test.cc DEPS foxtail_passwords)
