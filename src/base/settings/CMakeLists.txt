foxtail_library(foxtail_settings
  SOURCES configuration.cc properties.cc registry.cc setting.cc value_types.cc
  DEPS foxtail_base)

foxtail_test(settings_test
  SOURCES configuration_test.cc properties_test.cc value_types_test.cc
  DEPS foxtail_settings)
foxtail_fuzzer(settings_fuzz SOURCES settings_fuzz.cc DEPS foxtail_settings SEEDS fuzz_seeds)
