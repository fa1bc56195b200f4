foxtail_library(foxtail_base
  SOURCES
    child_process.cc connection_server.cc error.cc files.cc log.cc log_scope.cc log_style.cc
    name_pattern.cc periodic.cc script.cc sockets.cc stream.cc text.cc thread_pool.cc uuid.cc
    version.cc
  DEPS fmt::fmt spdlog::spdlog Threads::Threads)
target_link_libraries(foxtail_base PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(version.cc PROPERTIES
  COMPILE_DEFINITIONS FOXTAIL_VERSION="${PROJECT_VERSION}")

foxtail_library(foxtail_arrow_support SOURCES arrow_support.cc DEPS foxtail_base Arrow::arrow_shared)

foxtail_library(foxtail_sql_lexer SOURCES sql_lexer.cc DEPS foxtail_base)
foxtail_test(sql_lexer_test SOURCES sql_lexer_test.cc utf8_test.cc DEPS foxtail_sql_lexer)
foxtail_fuzzer(sql_lexer_fuzz SOURCES sql_lexer_fuzz.cc DEPS foxtail_sql_lexer SEEDS sql_lexer_seeds)

foxtail_library(foxtail_signing SOURCES signing.cc DEPS foxtail_base OpenSSL::Crypto)

add_subdirectory(settings)
add_subdirectory(tls)
add_subdirectory(http)
add_subdirectory(yaml)

foxtail_test(base_test
  SOURCES child_process_test.cc connection_server_test.cc log_test.cc script_test.cc text_test.cc
  DEPS foxtail_base nlohmann_json::nlohmann_json)
