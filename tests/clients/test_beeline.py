"""Spark's beeline, unmodified. Each run starts a JVM, so one run serves several tests."""

import pytest

from tests.support.java import beeline

SCRIPT = """\
-- A comment; with a semicolon.
SELECT name, price
FROM items
WHERE id = ${hivevar:wanted};
SET hivevar:word=naïve;
SELECT 'it\\'s; ${word}' AS `the text`, ${hiveconf:answer} AS answer;
SELECT * FROM missing;
!tables
!columns items
"""


@pytest.fixture(scope="module")
def script_run(gateway, shop, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("beeline")
    (scratch / "script.sql").write_text(SCRIPT)
    return beeline(
        f"{gateway.jdbc_url}shop",
        *("--hivevar", "wanted=1", "--hiveconf", "answer=42", "--force=true"),
        *("--outputformat=csv2", "-f", scratch / "script.sql"),
        scratch=scratch,
    )


def test_connecting_names_the_engine(script_run):
    assert "Connected to: DuckDB (version " in script_run.stderr


def test_a_script_runs_with_its_variables(script_run):
    assert "name,price\ntea,3.50\n" in script_run.stdout
    assert "the text,answer\nit's; naïve,42\n" in script_run.stdout


def test_an_error_shows_its_class_and_state(script_run):
    assert "[TABLE_OR_VIEW_NOT_FOUND]" in script_run.stderr
    assert "state=42P01" in script_run.stderr


def test_catalog_commands(script_run):
    for row in (",default,visits,TABLE,", ",shop,priced,VIEW,", ",shop,items,price,3,"):
        assert row in script_run.stdout


def test_the_operation_log_is_shown(script_run):
    assert "Finished in " in script_run.stderr


def test_a_failed_statement_ends_the_run_with_a_failure(gateway, tmp_path):
    statements = ("-e", "SELECT 6 * 7 AS n", "-e", "SELEC 1", "-e", "SELECT 6 * 9 AS n")
    run = beeline(f"{gateway.jdbc_url};auth=noSasl", *statements, scratch=tmp_path)
    assert run.returncode != 0
    assert "| 42 " in run.stdout
    assert "[PARSE_SYNTAX_ERROR]" in run.stderr
