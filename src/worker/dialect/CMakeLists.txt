foxtail_library(foxtail_dialect
  SOURCES
    alter.cc columns.cc create.cc cursor.cc errors.cc insert.cc inspect.cc placeholders.cc
    quote.cc render.cc table_clauses.cc translate.cc types.cc update.cc
  DEPS foxtail_sql_lexer)
foxtail_test(dialect_test
  SOURCES placeholders_test.cc render_test.cc translate_test.cc
  DEPS foxtail_dialect)
foxtail_fuzzer(translate_fuzz SOURCES translate_fuzz.cc DEPS foxtail_dialect SEEDS translate_seeds)
