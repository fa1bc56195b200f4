foxtail_library(foxtail_gateway
  SOURCES
    admission.cc catalog.cc directory.cc gateway.cc local_statement.cc operation.cc
    operation_log.cc result_cursor.cc session.cc session_settings.cc spool.cc statement_runner.cc
    variables.cc
  DEPS foxtail_engines foxtail_sql_lexer)
