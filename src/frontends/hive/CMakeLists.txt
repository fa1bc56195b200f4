foxtail_library(foxtail_hive_inbound SOURCES inbound.cc DEPS foxtail_framing)

foxtail_library(foxtail_hive_frontend
  SOURCES
    arrow_page.cc connection.cc dispatch.cc frontend.cc http_frontend.cc replies.cc requests.cc
    result_schema.cc row_set.cc sasl_sign_in.cc service.cc
  DEPS foxtail_gateway foxtail_hive_idl foxtail_hive_inbound foxtail_sign_in foxtail_value_text)

foxtail_test(hive_frontend_test SOURCES inbound_test.cc row_set_test.cc DEPS foxtail_hive_frontend)
foxtail_fuzzer(sasl_framing_fuzz
  SOURCES sasl_framing_fuzz.cc DEPS foxtail_hive_inbound SEEDS fuzz_seeds)
