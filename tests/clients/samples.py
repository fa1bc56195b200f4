"""Statements and values that the tests of several clients use."""

ENDLESS_QUERY = "SELECT sum(hash(range) % 2) FROM range(1000000000000000)"

# Parameters that end a string early, or change it, on a server that lexes unlike its clients.
AWKWARD_TEXTS = [
    "O'Brien",
    "'; DROP TABLE people; --",
    "' OR '1'='1",
    "two '' quotes",
    "ends in a backslash \\",
    "\\' OR 1=1 --",
    "C:\\new\\table",
    "line\nbreak\r\n\ttab",
    '"double" `back` $$dollar$$ /* comment */ ? %s',
    "naïve 日本語 🦊",
    "",
]

SHOP = [
    "CREATE DATABASE shop",
    "CREATE TABLE shop.items (id INT, name STRING COMMENT 'as sold', price DECIMAL(10,2))",
    "INSERT INTO shop.items VALUES (1, 'tea', 3.50), (2, 'jam', NULL)",
    "CREATE VIEW shop.priced AS SELECT id, price FROM shop.items WHERE price IS NOT NULL",
]
