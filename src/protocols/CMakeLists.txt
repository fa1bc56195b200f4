foxtail_thrift(foxtail_hive_idl IDL hive.thrift SERVICE HiveServer)
foxtail_thrift(foxtail_embedded_idl IDL embedded.thrift SERVICE Engine)

foxtail_library(foxtail_framing
  SOURCES frame_transport.cc sasl.cc thrift_message.cc
  DEPS foxtail_base thrift::thrift)

foxtail_library(foxtail_hive_client
  SOURCES hive_client.cc jdbc_url.cc
  DEPS foxtail_framing foxtail_hive_idl)
foxtail_test(jdbc_url_test SOURCES jdbc_url_test.cc DEPS foxtail_hive_client)
