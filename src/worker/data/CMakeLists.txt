foxtail_library(foxtail_data_folder
  SOURCES data_folder.cc file_names.cc folder_index.cc table_files.cc
  DEPS foxtail_base foxtail_dialect)
