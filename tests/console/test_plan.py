"""The drawing of a statement's plan."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.editor import OWN_ACCOUNT, Editor
from tests.console.support import assert_accessible
from tests.support.spark import IN_MEMORY, SparkGateway


def open_plan(editor, sql):
    """Runs it, goes to its page, and returns the tree."""
    editor.run(sql)
    editor.page.get_by_role("link", name="Query page").click()
    tree = editor.page.get_by_role("tree", name="Plan")
    tree.scroll_into_view_if_needed()
    return tree


def test_a_plan_is_a_tree_that_the_keyboard_walks(open_console):
    editor = Editor(open_console("/editor"))
    tree = open_plan(editor, "SELECT name, quantity FROM orders JOIN products USING (product_id)")
    nodes = tree.get_by_role("treeitem")
    expect(tree.locator("svg > path[marker-end]")).to_have_count(nodes.count() - 1)
    legend = editor.page.get_by_role("group", name="Legend")
    native = nodes.filter(has_text="Native").count()
    expect(legend.get_by_role("button", name=f"Native {native}")).to_be_enabled()
    expect(legend.get_by_role("button", name="Fallen back 0")).to_be_disabled()
    assert_accessible(editor.page)

    details = editor.page.get_by_role("region", name="Selected node")
    selected = tree.get_by_role("treeitem", selected=True)
    nodes.filter(has_text="HASH_JOIN").click()
    expect(details).to_contain_text("product_id")
    join = selected.bounding_box()
    tree.press("ArrowDown")
    left = selected.bounding_box()
    tree.press("ArrowRight")
    right = selected.bounding_box()
    assert left["x"] < join["x"] < right["x"]
    tree.press("ArrowUp")
    expect(details).to_contain_text("HASH_JOIN")


def test_a_plan_of_500_nodes_stays_legible_and_says_that_it_is_cut(open_console):
    editor = Editor(open_console("/editor"))
    parts = (f"SELECT sum(i + {n}) FROM range({n + 2}) t(i)" for n in range(200))
    tree = open_plan(editor, " UNION ALL ".join(parts))
    nodes = tree.get_by_role("treeitem")
    expect(nodes).to_have_count(500)
    expect(editor.page.get_by_text("Only the first 500 nodes")).to_be_visible()
    expect(nodes.first).to_be_in_viewport(ratio=0.9)
    expect(editor.button("Outline")).to_have_attribute("aria-pressed", "true")
    expect(nodes.nth(5)).to_be_in_viewport(ratio=0.9)

    tree.press("End")
    expect(nodes.last).to_be_in_viewport(ratio=0.9)
    editor.button("Tree").click()
    expect(nodes.last).to_be_in_viewport(ratio=0.9)
    full_size = nodes.last.bounding_box()["width"]
    tree.press("-")
    assert nodes.last.bounding_box()["width"] < full_size
    expect(nodes.last).to_be_in_viewport(ratio=0.9)


def test_a_statement_without_a_plan_says_so(open_console):
    editor = Editor(open_console("/editor"))
    editor.run("SET hivevar:a=1")
    editor.show("Plan")
    expect(editor.output).to_contain_text("No plan")
    editor.run("SELECT * FROM orders")
    expect(editor.output.get_by_role("treeitem").first).to_be_visible()


@pytest.mark.cluster
@pytest.mark.timeout(600)
def test_an_accelerated_plan_has_each_colour_and_its_reasons(open_console, accounts, tmp_path):
    conf = accounts | IN_MEMORY | OWN_ACCOUNT | {"spark.sql.warehouse.dir": tmp_path / "warehouse"}
    with SparkGateway(tmp_path / "home", None, conf) as gateway:
        editor = Editor(open_console("/editor", gateway=gateway))
        expect(editor.output).to_contain_text("Waiting for the Spark engine")
        expect(editor.session).not_to_have_text("Starting", timeout=300_000)
        assert editor.session.inner_text() == "Connected"
        editor.run("CREATE DATABASE shop; USE shop")
        expect(editor.database).to_have_value("shop")
        editor.run("CREATE TABLE t USING parquet AS SELECT id, string(id) AS s FROM range(100)")
        expect(editor.tree.get_by_role("treeitem", name="t", exact=True)).to_be_visible()
        tree = open_plan(editor, "SELECT id, rand(1) FROM t WHERE exists(array(id), x -> x > 3)")

        colours = set()
        for mode in ("Native", "Dispatched", "Fallen back"):
            node = tree.get_by_role("treeitem").filter(has_text=mode).first
            colours.add(node.evaluate("node => getComputedStyle(node).backgroundColor"))
            legend = editor.page.get_by_role("button", name=re.compile(rf"^{mode} [1-9]\d*$"))
            expect(legend).to_be_enabled()
        assert len(colours) == 3

        reasons = editor.page.get_by_role("list", name="All reasons")
        expect(reasons.get_by_role("button", name="Dispatched")).to_contain_text("exists")
        reasons.get_by_role("button", name="how many were drawn").click()
        expect(tree.get_by_role("treeitem", selected=True)).to_contain_text("Fallen back")
        expect(editor.page.get_by_role("list", name="Its reasons")).to_contain_text("were drawn")
        assert_accessible(editor.page)
