foxtail_library(foxtail_spark_connect_envelope SOURCES envelope.cc fields.cc DEPS foxtail_base)

foxtail_library(foxtail_spark_connect_frontend
  SOURCES
    call_sign_in.cc client_session.cc config_call.cc execution.cc frontend.cc plan_notes.cc
    relay.cc service.cc session_table.cc statuses.cc
  DEPS
    foxtail_gateway foxtail_grpc foxtail_sign_in foxtail_spark_connect_envelope
    foxtail_spark_connect_idl foxtail_spark_notes)

foxtail_test(spark_connect_test
  SOURCES envelope_test.cc frontend_test.cc DEPS foxtail_spark_connect_frontend)
foxtail_fuzzer(spark_connect_envelope_fuzz
  SOURCES envelope_fuzz.cc DEPS foxtail_spark_connect_envelope SEEDS fuzz_seeds)
