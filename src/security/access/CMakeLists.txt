foxtail_library(foxtail_access_rules
  SOURCES rules.cc rules_json.cc
  DEPS foxtail_base nlohmann_json::nlohmann_json)
foxtail_library(foxtail_access
  SOURCES expression.cc policy.cc policy_file.cc policy_reader.cc
  DEPS foxtail_access_rules foxtail_settings foxtail_sql_lexer foxtail_yaml)

foxtail_test(access_test SOURCES policy_reader_test.cc policy_test.cc DEPS foxtail_access)
foxtail_fuzzer(policy_fuzz SOURCES policy_fuzz.cc DEPS foxtail_access SEEDS fuzz_seeds)
