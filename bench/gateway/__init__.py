"""Foxtail beside Spark Thrift Server and bare DuckDB."""
