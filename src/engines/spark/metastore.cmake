foxtail_library(foxtail_spark_metastore
  SOURCES "${CMAKE_CURRENT_LIST_DIR}/metastore.cc"
  DEPS foxtail_cluster foxtail_metadata foxtail_tls)

foxtail_test(spark_metastore_test
  SOURCES "${CMAKE_CURRENT_LIST_DIR}/metastore_test.cc"
  DEPS foxtail_spark_metastore)
