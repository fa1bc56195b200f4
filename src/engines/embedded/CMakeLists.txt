foxtail_library(foxtail_embedded_adapter
  SOURCES
    arrow_transfer.cc embedded_engine.cc engine_link.cc engine_process.cc launcher.cc lending.cc
    reporter.cc warehouse_location.cc
  DEPS foxtail_engines foxtail_embedded_idl foxtail_framing foxtail_sql_lexer foxtail_tls)
