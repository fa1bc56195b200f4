foxtail_library(foxtail_value_text SOURCES time_text.cc value_text.cc DEPS foxtail_arrow_support)

add_subdirectory(hive)
