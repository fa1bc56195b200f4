foxtail_library(foxtail_monitoring
  SOURCES census.cc metrics.cc monitor.cc process.cc refusals.cc series.cc setup.cc
  DEPS foxtail_batches prometheus-cpp::core)

foxtail_test(monitoring_test SOURCES monitor_test.cc series_test.cc DEPS foxtail_monitoring)
