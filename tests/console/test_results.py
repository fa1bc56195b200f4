"""The editor's results: the grid, the chart, the CSV file and the clipboard."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests.console.editor import Editor
from tests.console.support import MARKUP, assert_accessible

MAX_GRID_ELEMENTS = 1000
# Wide enough for the engine to send some before it reaches the row that stalls or fails.
PADDING = "repeat('x', 100) AS padding"


@pytest.fixture
def editor(open_console):
    return Editor(open_console("/editor", permissions=["clipboard-read", "clipboard-write"]))


def records_of(content):
    assert content.startswith("\ufeff".encode())
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), strict=True))


def copied(editor):
    expect(editor.output.get_by_text("Copied")).to_be_visible()
    return editor.page.evaluate("navigator.clipboard.readText()")


def check_incomplete(editor, words):
    expect(editor.output.get_by_role("status").filter(has_text="Incomplete")).to_contain_text(words)
    name, content = editor.download()
    assert name.endswith("-incomplete.csv")
    *rows, last = records_of(content)
    assert last[0].startswith("INCOMPLETE") and words in last[0]
    assert f"{len(rows) - 1:,} rows" in last[0]


def test_100000_rows_are_all_there_in_a_small_document(editor):
    editor.run("SELECT i, 'row ' || i AS label FROM range(1, 100001) t(i) ORDER BY i")
    expect(editor.status).to_contain_text("100,000 rows")
    expect(editor.output).not_to_contain_text("Incomplete")
    expect(editor.grid).to_have_attribute("aria-rowcount", "100001")

    editor.grid.evaluate("grid => grid.scrollTo(0, grid.scrollHeight)")
    expect(editor.cell(100_000, 2)).to_have_text("row 100000")
    expect(editor.cell(100_000, 2)).to_be_in_viewport(ratio=0.9)
    assert editor.grid.locator("*").count() < MAX_GRID_ELEMENTS

    editor.cell(0, 1).click()
    editor.cell(0, 1).click()
    expect(editor.cell(0, 1)).to_have_attribute("aria-sort", "descending")
    expect(editor.cell(1, 2)).to_have_text("row 100000")

    name, content = editor.download()
    assert "incomplete" not in name
    assert records_of(content)[1:] == [[str(i), f"row {i}"] for i in range(100_000, 0, -1)]


def test_500_columns_are_reached_by_keyboard_in_a_small_document(editor):
    columns = ", ".join(f"i * 1000 + {n} AS c{n}" for n in range(1, 501))
    editor.run(f"SELECT {columns} FROM range(1, 2001) t(i) ORDER BY i")
    editor.grid.press("Control+End")
    last = editor.cell(2000, 500)
    expect(last).to_have_text("2000500")
    expect(last).to_be_in_viewport(ratio=0.9)
    expect(editor.cell(0, 500)).to_contain_text("c500")
    expect(editor.grid).to_have_attribute("aria-activedescendant", last.get_attribute("id"))
    assert editor.grid.locator("*").count() < MAX_GRID_ELEMENTS


def test_a_result_beyond_the_limit_says_so(editor):
    editor.page.get_by_role("combobox", name="Row limit").select_option("1000")
    editor.run("SELECT * FROM range(1000000000000)")
    expect(editor.status).to_contain_text("First 1,000 rows")
    check_incomplete(editor, "limit of 1,000 rows")
    editor.show("Chart")
    expect(editor.output).to_contain_text("Incomplete")


def test_a_result_that_fails_half_way_says_so(editor):
    editor.run(f"SELECT if(i < 90000, i, error('boom')), {PADDING} FROM range(100000) t(i)")
    expect(editor.output.get_by_role("alert")).to_contain_text("boom")
    expect(editor.cell(1, 1)).to_have_text("0")
    check_incomplete(editor, "failed after")


def test_rows_show_while_more_are_awaited_and_after_a_cancel(editor):
    editor.start(
        f"SELECT i, {PADDING} FROM range(1000000000000000) t(i) WHERE i % 1000000000000000 < 90000"
    )
    expect(editor.cell(2, 1)).to_have_text("1")
    expect(editor.status).to_contain_text("rows so far")
    expect(editor.button("Download CSV")).to_be_disabled()
    editor.button("Cancel").click()
    check_incomplete(editor, "Cancelled after")


def test_values_are_exact_text(editor):
    editor.run(
        "SELECT 9007199254740993 AS n, -12345678901234567890.120 AS n, NULL::STRING AS a, "
        f"'NULL' AS b, '{MARKUP}' AS `{MARKUP}`"
    )
    editor.expect_cells("9007199254740993", "-12345678901234567890.120", "NULL", "NULL", MARKUP)
    expect(editor.cell(0, 1)).to_have_accessible_name("n bigint")
    expect(editor.cell(0, 2)).to_have_accessible_name("n decimal(23,3)")
    expect(editor.cell(0, 5)).to_have_accessible_name(f"{MARKUP} string")
    expect(editor.cell(1, 3)).to_have_accessible_name("NULL (no value)")
    expect(editor.cell(1, 4)).to_have_accessible_name("NULL")
    expect(editor.cell(1, 2)).to_have_css("text-align", "right")
    expect(editor.cell(1, 4)).to_have_css("text-align", "start")

    editor.run("SELECT 1 AS none WHERE false")
    expect(editor.cell(0, 1)).to_contain_text("none")
    expect(editor.output).to_contain_text("No rows")


def test_the_keyboard_inspects_sorts_and_resizes(editor):
    editor.run(r"VALUES (10, 'one\n' || repeat('x', 5000)), (9, 'two'), (NULL, 'three')")
    editor.grid.press("ArrowRight")
    editor.grid.press("Enter")
    value = editor.output.get_by_role("region", name="Value")
    assert value.text_content() == "one\n" + "x" * 5000
    assert_accessible(editor.page)
    editor.grid.press("ArrowDown")
    expect(value).to_have_text("two")

    for key in ("Escape", "Control+Home", "ArrowUp", "Enter"):
        editor.grid.press(key)
    expect(editor.grid.locator('[role=gridcell][aria-colindex="2"]')).to_have_text(
        ["9", "10", "NULL"]
    )

    before = editor.cell(1, 1).bounding_box()
    editor.grid.press("Shift+ArrowRight")
    expect(editor.cell(1, 1)).to_have_css("width", f"{before['width'] + 24:.0f}px")
    header = editor.cell(0, 1).bounding_box()
    edge = header["x"] + header["width"] - 2
    editor.page.mouse.move(edge, header["y"] + 10)
    editor.page.mouse.down()
    editor.page.mouse.move(edge + 100, header["y"] + 10)
    editor.page.mouse.up()
    expect(editor.cell(1, 1)).to_have_css("width", f"{before['width'] + 124:.0f}px")
    expect(editor.cell(0, 1)).to_have_attribute("aria-sort", "ascending")


def test_no_cell_or_header_leaves_as_a_formula(editor):
    editor.run(
        r"SELECT * FROM (VALUES ('=1+1', -1.5), ('  @a', 2.0), ('\t+b', NULL), ('\uFF1Dc', -3.0), "
        r"""('-4', 4.0), ('é, "f"\n=g', 5.0)) t(`=h`, n)"""
    )
    assert records_of(editor.download()[1]) == [
        ["'=h", "n"],
        ["'=1+1", "-1.5"],
        ["'  @a", "2.0"],
        ["'\t+b", ""],
        ["'\uff1dc", "-3.0"],
        ["'-4", "4.0"],
        ['é, "f"\n=g', "5.0"],
    ]

    for key in ("Shift+ArrowRight", "Shift+ArrowDown", "Control+c"):
        editor.grid.press(key)
    assert copied(editor) == "'=1+1\t-1.5\n'  @a\t2.0"
    editor.cell(6, 1).click()
    editor.button("Copy with header").click()
    assert copied(editor) == '\'=h\n"é, ""f""\n=g"'


def test_the_chart_picks_columns_and_says_what_it_leaves_out(editor):
    editor.run("SELECT 'n' || i AS name, i AS twice, i * i AS square FROM range(300) t(i)")
    editor.show("Chart")
    expect(editor.output.get_by_role("img", name="Bar chart of square by name")).to_be_visible()
    expect(editor.output).to_contain_text("Showing the first 100 of 300 rows")
    assert_accessible(editor.page)

    editor.output.get_by_role("combobox", name="Type").select_option(label="Line")
    editor.output.get_by_role("combobox", name="X axis").select_option(label="twice")
    chart = editor.output.get_by_role("img", name="Line chart of square by twice")
    expect(editor.output).not_to_contain_text("Showing the first")
    box = chart.locator(".u-over").bounding_box()
    editor.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(editor.output).to_contain_text(re.compile(r"22,(201|500)"))  # 149 or 150, squared.

    editor.run("SELECT day, temperature FROM weather.readings")
    expect(
        editor.output.get_by_role("img", name="Line chart of temperature by day")
    ).to_be_visible()
    editor.run("SELECT store FROM orders")
    expect(editor.output).to_contain_text("Nothing to chart")
