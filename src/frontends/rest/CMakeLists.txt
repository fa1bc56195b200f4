set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS openapi.yaml)
file(READ openapi.yaml openapi)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/frontends/rest/openapi.cc" @ONLY CONTENT
  "namespace foxtail::frontends::rest { const char* OpenApi() { return R\"yaml(@openapi@)yaml\"; } }")

foxtail_library(foxtail_rest_frontend
  SOURCES
    admin_routes.cc audit.cc batch_routes.cc batch_submission.cc fields.cc frontend.cc
    operation_routes.cc peers.cc request.cc routes.cc rows.cc session_routes.cc views.cc
    "${PROJECT_BINARY_DIR}/generated/frontends/rest/openapi.cc"
  DEPS foxtail_batches foxtail_hive_frontend foxtail_http)
