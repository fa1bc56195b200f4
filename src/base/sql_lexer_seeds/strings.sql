SELECT 'it\'s', 'a''b\\', '\u00e9\uD83D\uDE00\101\0\Z', r'\d', e'\x41\f', $t$;'$t$, $1, a$b;
