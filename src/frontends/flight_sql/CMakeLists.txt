foxtail_library(foxtail_flight_sql_wire
  SOURCES flight_data.cc statuses.cc upload.cc
  DEPS
    foxtail_arrow_support foxtail_authenticator ArrowFlightSql::arrow_flight_sql_shared
    protobuf::libprotobuf)

foxtail_library(foxtail_flight_sql_frontend
  SOURCES
    catalog_commands.cc client.cc client_table.cc commands.cc execution.cc frontend.cc headers.cc
    holdings.cc listings.cc portable_types.cc service.cc session_options.cc sql_info.cc visit.cc
  DEPS foxtail_flight_sql_wire foxtail_gateway foxtail_grpc foxtail_sign_in foxtail_signing)

foxtail_test(flight_sql_test SOURCES client_table_test.cc DEPS foxtail_flight_sql_frontend)
foxtail_fuzzer(flight_sql_upload_fuzz
  SOURCES upload_fuzz.cc DEPS foxtail_flight_sql_wire SEEDS fuzz_seeds)
