foxtail_library(foxtail_engines
  SOURCES placement.cc registry.cc
  DEPS foxtail_arrow_support foxtail_settings)

add_subdirectory(embedded)

foxtail_test(engines_test SOURCES registry_test.cc DEPS foxtail_engines)
