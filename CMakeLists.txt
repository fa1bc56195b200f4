cmake_minimum_required(VERSION 3.30)
project(foxtail VERSION 0.1.0 LANGUAGES CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Options)
include(Dependencies)
include(Targets)
enable_testing()
file(CONFIGURE OUTPUT VERSION CONTENT "${PROJECT_VERSION}\n")  # Names the package.

# A folder depends only on those before it.
foreach(folder base protocols engines gateway frontends cli worker)
  file(GLOB present CONFIGURE_DEPENDS "src/${folder}/CMakeLists.txt")
  if(present)
    add_subdirectory(src/${folder})
  endif()
endforeach()
