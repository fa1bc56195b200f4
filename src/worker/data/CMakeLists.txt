# GNU libiconv, since the C library's iconv needs modules that small systems leave out.
find_library(ICONV_LIBRARY iconv REQUIRED)

foxtail_library(foxtail_data_folder
  SOURCES
    boost_json.cc byte_reader.cc cache_folder.cc column_profile.cc csv_file.cc csv_header.cc
    csv_layout.cc csv_parser.cc csv_planner.cc csv_types.cc data_folder.cc dates.cc file_names.cc
    folder_index.cc json_file.cc json_planner.cc json_shape.cc numbers.cc parquet_planner.cc
    partitions.cc scan_builder.cc table_files.cc text_reader.cc transcoder.cc
  DEPS foxtail_base foxtail_dialect "${ICONV_LIBRARY}" ZLIB::ZLIB)

foxtail_library(foxtail_test_folder SOURCES test_folder.cc DEPS foxtail_data_folder DuckDB::duckdb)
foxtail_test(data_folder_test
  SOURCES
    cache_folder_test.cc csv_file_test.cc csv_property_test.cc data_folder_test.cc json_file_test.cc
  DEPS foxtail_test_folder)
foxtail_fuzzer(text_files_fuzz SOURCES text_files_fuzz.cc DEPS foxtail_test_folder SEEDS fuzz_seeds)
