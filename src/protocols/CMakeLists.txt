foxtail_thrift(foxtail_hive_idl IDL hive.thrift SERVICE HiveServer)
foxtail_thrift(foxtail_embedded_idl IDL embedded.thrift SERVICE Engine)
