foxtail_library(foxtail_engines
  SOURCES placement.cc registry.cc
  DEPS foxtail_arrow_support foxtail_settings)

add_subdirectory(embedded)
