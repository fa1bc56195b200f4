foxtail_library(foxtail_yaml SOURCES document.cc DEPS foxtail_base yaml-cpp::yaml-cpp)
