# foxtail_console_files: the built console, as C++. It is built from a copy in the build tree, so
# that builds of several presets, and an `npm install` here, never meet in one node_modules.
option(FOXTAIL_CONSOLE "Build the web console into the program" ON)

set(output "${PROJECT_BINARY_DIR}/generated/frontends/rest/console/embedded_files.cc")
set(embed "${FOXTAIL_ENV}/bin/python" "${CMAKE_CURRENT_SOURCE_DIR}/embed.py" "${output}")

if(FOXTAIL_CONSOLE)
  set(copy "${CMAKE_CURRENT_BINARY_DIR}/copy")
  set(dist "${CMAKE_CURRENT_BINARY_DIR}/dist")
  set(npm "${CMAKE_COMMAND}" -E env --modify "PATH=path_list_prepend:${FOXTAIL_ENV}/bin"
          npm --prefix "${copy}" --loglevel error)
  file(MAKE_DIRECTORY "${copy}")

  set(manifests .npmrc package.json package-lock.json)
  add_custom_command(
    OUTPUT "${copy}/installed"
    COMMAND "${CMAKE_COMMAND}" -E copy ${manifests} "${copy}"
    COMMAND ${npm} ci --omit=dev --prefer-offline
    COMMAND "${CMAKE_COMMAND}" -E touch "${copy}/installed"
    DEPENDS ${manifests}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Installing the console's packages"
    VERBATIM)

  set(roots index.html tsconfig.json vite.config.js)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS public/* src/*)
  # It changes when a file is removed, which no file's date would tell.
  file(CONFIGURE OUTPUT sources.txt CONTENT "${sources}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${copy}/public" "${copy}/src"
    COMMAND "${CMAKE_COMMAND}" -E copy_directory public "${copy}/public"
    COMMAND "${CMAKE_COMMAND}" -E copy_directory src "${copy}/src"
    COMMAND "${CMAKE_COMMAND}" -E copy ${roots} "${copy}"
    COMMAND ${npm} run build -- --outDir "${dist}" --emptyOutDir --logLevel warn
    COMMAND ${embed} "${dist}"
    DEPENDS "${copy}/installed" "${CMAKE_CURRENT_BINARY_DIR}/sources.txt" embed.py ${roots} ${sources}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Building the web console"
    VERBATIM)
else()
  add_custom_command(OUTPUT "${output}" COMMAND ${embed} DEPENDS embed.py VERBATIM)
endif()

foxtail_library(foxtail_console_files SOURCES "${output}")
target_compile_options(foxtail_console_files PRIVATE -Wno-overlength-strings)
