foxtail_library(foxtail_dialect
  SOURCES
    alter.cc columns.cc create.cc cursor.cc errors.cc insert.cc inspect.cc quote.cc render.cc
    table_clauses.cc translate.cc types.cc
  DEPS foxtail_sql_lexer)
