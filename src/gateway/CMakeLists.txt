foxtail_library(foxtail_gateway
  SOURCES
    admission.cc catalog.cc clearance.cc directory.cc gateway.cc local_statement.cc operation.cc
    operation_log.cc result_cursor.cc session.cc session_settings.cc spool.cc statement_runner.cc
    variables.cc
  DEPS foxtail_authority foxtail_engines foxtail_sql_lexer)

foxtail_test(gateway_test
  SOURCES gateway_test.cc result_cursor_test.cc session_settings_test.cc statement_text_test.cc
  DEPS foxtail_gateway)
foxtail_fuzzer(statement_text_fuzz
  SOURCES statement_text_fuzz.cc DEPS foxtail_gateway SEEDS fuzz_seeds)
