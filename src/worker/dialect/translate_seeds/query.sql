EXPLAIN SELECT CAST(a AS MAP<STRING, ARRAY<STRUCT<x:INT, `y`:DECIMAL(4,1)>>>), b::BYTE, X'AB', N'n',
  'it\'s' '\0', $$'$$, a$b$, U&"c" /* c */ FROM default.t WHERE s LIKE 'a\_%' -- end
