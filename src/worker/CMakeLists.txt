add_subdirectory(dialect)
add_subdirectory(data)
