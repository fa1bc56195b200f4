foxtail_library(foxtail_settings
  SOURCES configuration.cc properties.cc registry.cc setting.cc value_types.cc
  DEPS foxtail_base)
