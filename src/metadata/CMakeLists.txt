foxtail_library(foxtail_metadata
  SOURCES
    catalog_role.cc database.cc engine_records.cc location.cc membership.cc migrations.cc
    postgres_connection.cc properties.cc sqlite_connection.cc
  DEPS foxtail_settings foxtail_signing foxtail_tls PkgConfig::libpq SQLite3::SQLite3)

foxtail_test(metadata_test SOURCES metadata_test.cc DEPS foxtail_metadata)
