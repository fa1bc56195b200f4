"""Tests of the foxtail program's commands."""
