"""The SQL editor: what it runs, its sessions, its catalog and its drafts."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.console.editor import ENDLESS, OWN_ACCOUNT, Editor
from tests.console.support import ALICE, BOB, MARKUP, assert_accessible, confirm, rest_as
from tests.support.spark import IN_MEMORY
from tests.support.waiting import wait_until


@pytest.fixture
def editor(open_console):
    return Editor(open_console("/editor"))


def operation_of(editor, gateway):
    """Returns what the gateway knows of the statement that is shown."""
    link = editor.page.get_by_role("link", name="Query page").get_attribute("href")
    return rest_as(gateway, ALICE).get(f"console/operations/{link.rsplit('/', 1)[1]}")


def session_of(editor, gateway):
    """Returns the id of the editor's session."""
    editor.run("SELECT 1")
    return operation_of(editor, gateway)["sessionId"]


def open_sessions(gateway):
    return {session["identifier"] for session in rest_as(gateway, ALICE).get("sessions")}


def test_it_runs_the_statement_at_the_cursor_the_selection_or_all(editor):
    editor.write("SELECT 'a;b';\n-- not; this\nSELECT 20 + 1")
    editor.text.press("Control+Enter")
    editor.expect_cells("21")
    editor.wait()

    for key in ["Home", *["Shift+ArrowRight"] * len("SELECT 20")]:
        editor.text.press(key)
    editor.button("Run").click()
    editor.expect_cells("20")

    editor.button("Run all").click()
    editor.expect_cells("21")
    editor.output.get_by_role("radio", name="SELECT 'a;b' 1 row").check()
    editor.expect_cells("a;b")

    editor.page.get_by_role("link", name="Query page").click()
    expect(editor.page.get_by_label("Text of the statement")).to_have_text("SELECT 'a;b'")
    editor.page.get_by_text("Open in the editor").click()
    expect(editor.text).to_have_text("SELECT 'a;b'")
    expect(editor.output).to_contain_text("Results appear here")
    editor.show("Query 1")
    editor.expect_cells("21")


def test_a_failure_is_shown_as_text_and_stops_the_script(editor):
    editor.run(f"SELECT 1;\n\nSELECT error('{MARKUP}');\nSELECT 3")
    expect(editor.output.get_by_role("alert")).to_contain_text(MARKUP)
    expect(editor.output.get_by_role("alert")).to_contain_text("SQLSTATE")
    expect(editor.output.get_by_role("radio", name="SELECT 3 Not run")).to_be_visible()
    assert_accessible(editor.page)

    editor.button("Go to line 3").click()
    editor.page.keyboard.insert_text("-- ")
    editor.text.press("Control+Enter")
    editor.expect_cells("3")


def test_settings_the_database_and_temporary_views_last_between_runs(editor):
    editor.run("SET hivevar:n=7; USE weather; CREATE TEMP VIEW v AS SELECT 6 AS six")
    expect(editor.output).to_contain_text("The statement succeeded")
    expect(editor.database).to_have_value("weather")
    editor.run("SELECT six * ${n}, current_database() FROM v")
    editor.expect_cells("42", "weather")

    editor.database.select_option("default")
    expect(editor.database).to_have_value("default")
    editor.run("SELECT current_database()")
    editor.expect_cells("default")


def test_cancel_stops_the_statement_and_those_after_it(editor, gateway):
    editor.start(f"{ENDLESS}; SELECT 2")
    expect(editor.output.get_by_role("progressbar", name="statement")).to_be_visible()
    expect(editor.status).to_have_text(re.compile(r"Running.* [1-9]\d* s"))
    expect(editor.output.get_by_role("log")).not_to_contain_text("Nothing has been logged")
    editor.button("Cancel").click()
    expect(editor.status).to_contain_text("Cancelled")
    expect(editor.output.get_by_role("radio", name="SELECT 2 Not run")).to_be_visible()
    assert operation_of(editor, gateway)["outcome"] == "cancelled"


def test_a_big_query_runs_on_an_engine_of_its_own(editor):
    editor.page.get_by_role("switch", name="Big query").check()
    editor.run("USE weather; SELECT count(*) > 0 FROM readings")
    editor.expect_cells("true")
    expect(editor.output.get_by_text("Own engine")).to_be_visible()
    editor.show("Log")
    expect(editor.output.get_by_role("log")).to_contain_text("foxtail.isolation.big.query")

    editor.run("CREATE TEMPORARY VIEW mine AS SELECT 7; SELECT * FROM mine")
    expect(editor.output.get_by_text("it depends on mine").first).to_be_visible()

    editor.page.get_by_role("switch", name="Big query").uncheck()
    editor.run("SELECT 1")
    expect(editor.status).to_contain_text("1 row")
    expect(editor.output.get_by_text("Own engine")).to_have_count(0)


def test_the_catalog_follows_ddl_and_inserts_quoted_names_by_keyboard(editor):
    table = "a `b`; " + MARKUP.replace("=", " ")
    quoted = "`" + table.replace("`", "``") + "`"
    editor.run(f"CREATE DATABASE attic; CREATE VIEW attic.{quoted} AS SELECT 1.5 AS `order`")
    expect(editor.tree.get_by_role("treeitem", name="attic")).to_be_visible()
    expect(editor.tree.get_by_role("treeitem", name="orders")).to_be_visible()

    editor.write("SELECT")
    editor.page.get_by_role("searchbox", name="Filter the catalog").fill("A `B")
    expect(editor.tree.get_by_role("treeitem")).to_have_text(["attic", table])
    editor.tree.press("ArrowDown")
    editor.tree.press("ArrowRight")
    expect(editor.tree.get_by_role("treeitem", name="order decimal(2,1)")).to_be_visible()
    editor.tree.press("ArrowDown")
    editor.tree.press("Enter")
    editor.page.keyboard.insert_text(" FROM ")
    editor.tree.press("ArrowLeft")
    editor.tree.press("Enter")
    expect(editor.text).to_have_text(f"SELECT `order` FROM attic.{quoted}")
    editor.page.keyboard.press("Control+Enter")
    editor.expect_cells("1.5")
    editor.wait()

    editor.run("DROP DATABASE attic CASCADE")
    expect(editor.page.get_by_text("Nothing matches")).to_be_visible()


def test_completion_of_keywords_tables_columns_and_functions(editor):
    expect(editor.session).to_have_text("Connected")
    completions = editor.page.get_by_role("listbox", name="Completions")

    def complete(typed, offer):
        editor.page.keyboard.type(typed)
        expect(completions.get_by_role("option").first).to_contain_text(offer)
        editor.text.press("Tab")

    editor.text.focus()
    complete("fro", "FROM")
    complete(" weather.rea", "readings")
    complete(" r SELECT array_ag", "array_agg")
    complete("(r.temp", "temperature")
    expect(editor.text).to_have_text("FROM weather.readings r SELECT array_agg(r.temperature)")

    editor.write("FROM orders ")
    editor.page.keyboard.type("o")
    expect(completions).to_be_visible()
    editor.text.press("Enter")
    expect(editor.text.locator(".cm-line")).to_have_text(["FROM orders o", ""])


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_it_is_highlighted_accessible_and_traps_no_keyboard(open_console, theme):
    editor = Editor(open_console("/editor", color_scheme=theme))
    editor.run("SELECT 'text', 12, NULL, CAST(store AS STRING) FROM orders -- note")
    colours = {
        editor.text.get_by_text(token, exact=True).evaluate("e => getComputedStyle(e).color")
        for token in ("SELECT", "'text'", "12", "STRING", "-- note")
    }
    assert len(colours) == 5
    assert_accessible(editor.page)

    editor.text.press("Tab")
    expect(editor.page.get_by_role("separator", name="Size of the editor")).to_be_focused()
    editor.grid.press("Tab")
    expect(editor.button("Copy with header")).to_be_focused()


def test_drafts_are_kept_for_each_user(editor):
    editor.write("SELECT 'first'")
    editor.button("New query").click()
    editor.write("SELECT 'second'")
    editor.page.reload()
    expect(editor.text).to_have_text("SELECT 'second'")
    editor.button("Discard this query").click()
    confirm(editor.page, "Discard")
    expect(editor.text).to_have_text("SELECT 'first'")

    other_tab = Editor(editor.page.context.new_page())
    other_tab.page.goto(editor.page.url)
    other_tab.write("SELECT 'third'")
    expect(editor.text).to_have_text("SELECT 'third'")
    other_tab.page.close()

    editor.button("Sign out").click()
    editor.page.get_by_label("User").fill(BOB)
    editor.page.get_by_label("Password", exact=True).fill("bob's password")
    editor.page.keyboard.press("Enter")
    editor.page.get_by_role("navigation").get_by_role("link", name="editor").click()
    expect(editor.text).to_have_text("Write SQL here")


@pytest.mark.parametrize("leave", ["close the tab", "sign out"])
def test_the_session_does_not_outlive_its_user(editor, gateway, leave):
    session = session_of(editor, gateway)
    assert session in open_sessions(gateway)
    if leave == "sign out":
        editor.button("Sign out").click()
    else:
        editor.page.close(run_before_unload=True)
    wait_until(lambda: session not in open_sessions(gateway), "the session to close")


def test_a_closed_session_is_replaced_in_its_database(editor, gateway):
    editor.run("USE weather")
    rest_as(gateway, ALICE).call("DELETE", f"sessions/{session_of(editor, gateway)}")
    editor.run("SELECT current_database()")
    editor.expect_cells("weather")
    expect(editor.page.get_by_text("Your DuckDB session has been replaced")).to_be_visible()


def test_what_is_lost_with_an_engine_is_named_before_anything_runs(
    open_console, start_gateway, accounts
):
    gateway = start_gateway(accounts)
    editor = Editor(open_console("/editor", gateway=gateway))
    editor.run("CREATE TABLE t AS SELECT 1 AS n; SET hivevar:a=1; CREATE TEMP TABLE t (n INT)")
    (engine,) = gateway.engines()
    engine.kill()
    rest = rest_as(gateway, ALICE)
    wait_until(lambda: rest.get("console/sessions", state="failed")["total"], "a failed session")

    editor.run("DELETE FROM t")
    expect(editor.output).to_contain_text("Nothing was run")
    lost = "Lost with it: the setting hivevar:a, the temporary table t."
    expect(editor.page.get_by_text(lost)).to_be_visible()
    editor.run("SELECT count(*) FROM t")
    editor.expect_cells("1")


def test_a_launch_shows_its_wait_and_its_failure(open_console, start_gateway, accounts, tmp_path):
    gate = tmp_path / "gate"
    os.mkfifo(gate)
    jars = [f"jars/spark-{part}_2.13-4.1.0.jar" for part in ("core", "connect")]
    for name in ("bin/spark-submit", *jars):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch(0o755)
    (tmp_path / "bin/spark-submit").write_text(f"#!/bin/sh\ncat '{gate}'\nexit 1\n")
    spark = IN_MEMORY | OWN_ACCOUNT | {"foxtail.engine.spark.home": tmp_path}
    gateway = start_gateway(accounts | spark)
    editor = Editor(open_console("/editor", gateway=gateway))
    editor.run("CREATE TEMP VIEW v AS SELECT 5")

    engine = editor.page.get_by_role("combobox", name="Engine")
    engine.select_option(label="Spark")
    editor.start("SELECT 1")
    expect(editor.output).to_contain_text("Waiting for the Spark engine")
    gate.write_text("There is no room for a driver\n")
    expect(editor.session).to_have_text("Failed")
    expect(editor.page.get_by_role("alert").first).to_contain_text("There is no room for a driver")
    expect(editor.output).to_contain_text("Nothing was run")

    engine.select_option(label="DuckDB")
    editor.run("SELECT * FROM v")
    editor.expect_cells("5")
