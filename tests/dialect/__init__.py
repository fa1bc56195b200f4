"""Tests of what Hive's statements do on the embedded engine."""
