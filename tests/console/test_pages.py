"""The console's lists and pages of details: what they show, to whom, and what they can end."""

import re
import shlex

import pyarrow as pa
import pytest
from playwright.sync_api import expect

from tests.clients.samples import ENDLESS_QUERY
from tests.console.support import (
    ADMIN,
    ALICE,
    BOB,
    MARKUP,
    assert_accessible,
    confirm,
    fact,
    go_to,
    rest_as,
    row_with,
)
from tests.support.store import client_of

OWN_ENGINE = {"foxtail.engine.share.level": "CONNECTION"}
SUBDOMAIN = "foxtail.engine.share.level.subdomain"


@pytest.fixture
def alice(gateway):
    return rest_as(gateway, ALICE)


@pytest.fixture
def bob(gateway):
    return rest_as(gateway, BOB)


def first_cells(page):
    return page.locator("tbody tr > td:first-child")


def press(scope, button):
    scope.get_by_role("button", name=button, exact=True).first.click()


def reporting(url):
    """Returns a line of a job's script, which reports that its application runs at `url`."""
    return f'printf "app\\n%s\\n" {shlex.quote(url)} >"$attempt/report"'


def test_the_overview_follows_the_load(open_console, start_gateway, accounts):
    gateway = start_gateway(accounts | {"foxtail.metrics.sample.interval": "500ms"})
    alice = rest_as(gateway, ALICE)
    page = open_console(gateway=gateway)
    running = page.locator("dt:has-text('Running operations') + dd")
    chart = page.get_by_role("region", name="Work in hand")
    expect(running).to_have_text("0")
    expect(chart).to_contain_text("Running operations0")
    before = chart.locator("canvas").evaluate("(canvas) => canvas.toDataURL()")

    session = alice.open_session()
    alice.execute(session, ENDLESS_QUERY, runAsync=True)
    expect(running).to_have_text("1")
    expect(chart).to_contain_text("Running operations1")
    assert chart.locator("canvas").evaluate("(canvas) => canvas.toDataURL()") != before
    page.get_by_role("link", name="Running operations").click()
    expect(first_cells(page)).to_have_text([ENDLESS_QUERY])
    alice.call("DELETE", f"sessions/{session}")


def test_a_list_is_filtered_sorted_and_paged_by_its_address(open_console, alice, connect):
    session = connect(ALICE)
    statements = [f"SELECT * FROM range({rows}) AS paged" for rows in range(52, 0, -1)]
    for statement in statements:
        alice.query(session, statement)
    page = open_console("/operations")
    page.get_by_role("searchbox").fill("as PAGED")
    expect(page).to_have_url(re.compile(r"\?text=as\+PAGED$"))
    expect(page.get_by_text("1–50 of 52")).to_be_visible()
    expect(first_cells(page).first).to_have_text(statements[-1])

    press(page, "Rows")
    expect(first_cells(page).first).to_have_text(statements[0])
    press(page, "Next page")
    page.reload()
    expect(first_cells(page)).to_have_text(statements[-2:])
    expect(page.get_by_role("columnheader", name="Rows")).to_have_attribute(
        "aria-sort", "descending"
    )
    expect(page.get_by_role("button", name="Next page")).to_be_disabled()

    page.get_by_role("combobox", name="State").select_option("Failed")
    press(page, "Clear the filters")
    expect(page.get_by_role("searchbox")).to_be_empty()
    expect(page).to_have_url(re.compile(r"\?order=rows$"))


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_markup_stays_text_and_every_page_is_accessible(
    open_console, gateway, bob, connect, jobs, theme
):
    session = connect(BOB, {"kyuubi.session.name": MARKUP})
    statement = f"SELECT '{MARKUP}' AS `{MARKUP}`, sum(range) FROM range(9)"
    bob.query(session, statement)
    bob.wait_for(bob.submit(jobs.request(f"echo '{MARKUP}'; exit 1", name=MARKUP)))
    client_of(gateway, BOB).write("marked", pa.table({MARKUP: [1]}), "overwrite")

    page = open_console(user=ADMIN, color_scheme=theme)
    main = page.get_by_role("main")
    expect(main.get_by_role("img")).to_have_count(4)
    expect(row_with(page, statement).first).to_contain_text(BOB)
    assert_accessible(page)
    for name, shows in {
        "Operations": page.get_by_role("region", name="Text of the statement"),
        "Sessions": page.get_by_role("region", name="Settings", exact=True),
        "Batches": page.get_by_role("log"),
        "Engines": fact(page, "Owner"),
        "Store tables": page.get_by_role("table", name="Columns"),
        "History": page.get_by_role("dialog").get_by_role("region"),
    }.items():
        go_to(page, name)
        row = row_with(page, BOB).first
        expect(row).to_be_visible()
        assert_accessible(page)
        row.get_by_role("cell").first.locator("a, button").click()
        expect(shows).to_contain_text(MARKUP)
        expect(page.get_by_text("Loading…")).to_have_count(0)
        expect(main.locator("img")).to_have_count(0)
        assert_accessible(page)


def test_users_see_their_own_and_an_administrator_all(open_console, gateway, connect, jobs):
    operations = {}
    for user, word in {ALICE: "of_alice", BOB: "of_bob"}.items():
        rest = rest_as(gateway, user)
        session = connect(user, {"kyuubi.session.name": word, SUBDOMAIN: word})
        operations[user] = rest.execute(session, f"SELECT 1 AS {word}")
        rest.rows(operations[user])
        rest.submit(jobs.request(name=word))
        client_of(gateway, user).write(word, pa.table({"n": [1]}))

    hers, all_of_it = open_console(), open_console(user=ADMIN)
    for name in ["Operations", "Sessions", "Batches", "History", "Engines", "Store tables"]:
        for page, of_bob in [(all_of_it, 1), (hers, 0)]:
            go_to(page, name)
            expect(row_with(page, "of_alice")).to_have_count(1)
            expect(row_with(page, "of_bob")).to_have_count(of_bob)
    hers.goto(f"/ui/operations/{operations[BOB]}")
    expect(hers.get_by_text("This operation is not known")).to_be_visible()


def test_a_query_shows_its_costs_and_plan_and_leads_on(open_console, alice, connect):
    session = connect(ALICE)
    statement = "SELECT range % 7 AS day, count(*)\nFROM range(100000)\nGROUP BY day"
    alice.query(session, statement)
    page = open_console(f"/operations?session={session}&kind=statement")
    row_with(page, "GROUP BY day").get_by_text("Succeeded").click()
    assert page.get_by_role("region", name="Text of the statement").inner_text() == statement
    expect(fact(page, "Rows")).to_have_text("7")
    expect(fact(page, "In the engine")).to_have_text(re.compile(r"[\d.]+ m?s"))
    expect(page.get_by_role("region", name="Plan", exact=True)).to_contain_text("GROUP_BY")
    expect(page.get_by_role("button", name="Cancel operation")).to_have_count(0)

    fact(page, "Engine").get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("DUCKDB/USER/alice/default")
    page.go_back()
    press(page, "Open in the editor")
    expect(page.get_by_role("textbox").filter(has_text="GROUP BY day")).to_be_visible()


def test_a_failed_query_shows_its_error(open_console, alice, connect):
    operation = alice.execute(connect(ALICE), f"SELECT error('{MARKUP}')", runAsync=True)
    page = open_console(f"/operations/{operation}")
    expect(page.get_by_role("alert")).to_contain_text(MARKUP)
    expect(page.get_by_role("alert")).to_contain_text("SQLSTATE")


def test_an_administrator_cancels_a_query_and_closes_its_session(open_console, alice, connect):
    session = connect(ALICE)
    operation = alice.execute(session, ENDLESS_QUERY, runAsync=True)
    page = open_console(f"/operations/{operation}", ADMIN)
    expect(page.get_by_role("progressbar")).to_be_visible()
    press(page, "Cancel operation")
    confirm(page, "Cancel operation")
    expect(page.get_by_role("log")).to_contain_text("administrator")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert alice.get(f"operations/{operation}/event")["state"] == "CANCELED_STATE"

    fact(page, "Session").get_by_role("link", name=session[-8:]).click()
    press(page, "Close session")
    confirm(page, "Close session")
    expect(page.get_by_text("This session is not open")).to_be_visible()
    expect(row_with(page, ENDLESS_QUERY)).to_contain_text("Cancelled")
    assert alice.send("GET", f"sessions/{session}").status == 404


def test_a_refused_action_stays_in_its_dialog(open_console, connect):
    page = open_console(f"/sessions/{connect(ALICE)}")
    press(page, "Close session")
    page.context.set_offline(True)
    dialog = page.get_by_role("dialog")
    press(dialog, "Close session")
    expect(dialog.get_by_role("alert")).to_have_text("The gateway cannot be reached")
    page.context.set_offline(False)
    confirm(page, "Close session")
    expect(page.get_by_text("The session has been closed.")).to_be_visible()


def test_an_engine_is_drained_then_killed_and_its_log_remains(open_console, alice, connect):
    session = connect(ALICE, OWN_ENGINE)
    page = open_console(f"/sessions/{session}")
    fact(page, "Engine").get_by_role("link").click()
    press(page, "Stop engine")
    confirm(page, "Stop engine")
    expect(page.get_by_text("Draining")).to_be_visible()
    assert alice.query(session, "SELECT 1") == [(1,)]

    press(page, "Stop engine")
    page.get_by_role("switch", name="Do not wait").check()
    confirm(page, "Stop engine")
    expect(page.get_by_text("This engine is not running")).to_be_visible()
    expect(page.get_by_role("log")).to_be_visible()
    page.goto(f"/ui/sessions/{session}")
    expect(page.get_by_role("alert")).to_contain_text("It has no engine")


def test_a_batch_log_is_followed_to_its_end(open_console, alice, jobs):
    request = jobs.held("followed")
    request["args"] = ["seq 6000; " + request["args"][0]]
    page = open_console(f"/batches/{alice.submit(request)['id']}")
    log = page.get_by_role("log")
    expect(log.get_by_text("6000", exact=True)).to_be_in_viewport()
    expect(log).to_contain_text(re.compile(r"… 1,0\d\d earlier lines"))
    expect(page.get_by_text("Live")).to_be_visible()

    log.press("Home")
    follow = page.get_by_role("button", name="Follow the end")
    expect(follow).to_have_attribute("aria-pressed", "false")
    jobs.release("followed")
    expect(log).to_contain_text("released")
    expect(page.get_by_text("Live")).to_have_count(0)
    expect(log.get_by_text("released")).not_to_be_in_viewport()
    follow.click()
    expect(log.get_by_text("released")).to_be_in_viewport()


def test_only_a_web_address_is_linked_as_a_spark_ui(open_console, alice, jobs):
    urls = {"linked": "http://driver.invalid:4040/", "unlinked": "javascript:alert(1)"}
    batches = []
    for name, url in urls.items():
        request = jobs.held(name, started=False, name=name)
        request["args"] = [f"{reporting(url)}; {request['args'][0]}"]
        batches.append(alice.wait_for(alice.submit(request), "RUNNING"))

    page = open_console("/batches?state=RUNNING")
    expect(first_cells(page)).to_have_text(["unlinked", "linked"])
    expect(page.get_by_role("link", name="Spark UI")).to_have_attribute("href", urls["linked"])
    for name in reversed(urls):
        press(row_with(page, name), "Cancel batch")
        confirm(page, "Cancel batch")
        expect(row_with(page, name)).to_have_count(0)
    assert {alice.wait_for(batch)["state"] for batch in batches} == {"CANCELED"}


def test_a_store_table_is_described_and_dropped(open_console, gateway):
    store = client_of(gateway, ALICE)
    store.write("doomed", pa.table({"n": range(1234), "tags": [["a"]] * 1234}))
    page = open_console("/tables?text=doomed")
    page.get_by_role("link", name="doomed").click()
    expect(fact(page, "Rows")).to_have_text("1,234")
    expect(row_with(page, "tags")).to_contain_text("array<string>")
    press(page, "Drop table")
    confirm(page, "Drop table")
    expect(page.get_by_text("This table is not known")).to_be_visible()
    assert b"doomed" not in store.send("GET", "tables")


def test_history_says_why_a_statement_moves_until_it_is_forgotten(
    open_console, start_gateway, accounts
):
    gateway = start_gateway(accounts | {"foxtail.history.heavy.time": "1ms"})
    alice = rest_as(gateway, ALICE)
    session = alice.open_session()
    for rows in (30_000_000, 30_000_001):
        operation = alice.execute(session, f"SELECT max(hash(range)) FROM range({rows})")
        alice.rows(operation)
    page = open_console(f"/operations/{operation}", ADMIN, gateway=gateway)
    expect(page.get_by_text("Moved to an engine of its own").first).to_be_visible()
    expect(fact(page, "Engine")).to_have_text("DuckDB · own")

    go_to(page, "History")
    page.get_by_role("switch", name="Only heavy ones").check()
    row = row_with(page, "select max")
    expect(row).to_contain_text("foxtail.history.heavy.time")
    row.get_by_role("button", name="select max").click()
    expect(fact(page, "Runs")).to_have_text("2, of which 0 failed and 1 moved")
    confirm(page, "Close")
    press(row, "Forget statement")
    confirm(page, "Forget statement")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
