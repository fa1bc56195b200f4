foxtail_library(foxtail_http
  SOURCES client.cc guard.cc incoming.cc multipart.cc server.cc target.cc
  DEPS foxtail_settings foxtail_tls nlohmann_json::nlohmann_json)

foxtail_test(http_test SOURCES http_test.cc DEPS foxtail_http)
foxtail_fuzzer(multipart_fuzz SOURCES multipart_fuzz.cc DEPS foxtail_http SEEDS fuzz_seeds)
