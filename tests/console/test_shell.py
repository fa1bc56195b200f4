"""What every page of the console shares: themes, the keyboard, polling, and having nothing."""

import re
import uuid

import pytest
from playwright.sync_api import expect

from tests.clients.samples import ENDLESS_QUERY
from tests.console.support import ADMIN, ALICE, assert_accessible, go_to, rest_as, row_with

SHOW_OR_HIDE = """(state) => {
  Object.defineProperty(document, "visibilityState", { value: state, configurable: true });
  document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
}"""
COUNT_REQUESTS = """() => {
  const send = window.fetch;
  window.requests = 0;
  window.fetch = (...request) => (window.requests++, send(...request));
}"""


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("(element) => element === document.activeElement"):
            assert target.evaluate("(element) => getComputedStyle(element).outlineStyle") == "solid"
            return
    pytest.fail(f"Tab does not reach {target}")


def test_the_theme_follows_the_system_until_one_is_chosen(open_console):
    page = open_console(color_scheme="dark")
    root = page.locator("html")
    expect(root).to_have_css("color-scheme", "dark")
    page.emulate_media(color_scheme="light")
    expect(root).to_have_css("color-scheme", "light")

    page.get_by_role("radio", name="Dark theme").check()
    page.reload()
    expect(page.get_by_role("radio", name="Dark theme")).to_be_checked()
    expect(root).to_have_css("color-scheme", "dark")
    page.get_by_role("radio", name="System theme").check()
    expect(root).to_have_css("color-scheme", "light")


def test_an_operation_can_be_found_and_cancelled_by_keyboard(open_console, gateway, connect):
    operation = rest_as(gateway, ALICE).execute(connect(ALICE), ENDLESS_QUERY, runAsync=True)
    page = open_console("/batches")
    expect(page.get_by_role("heading", name="Batches")).to_be_visible()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    tab_to(page, page.get_by_role("link", name="Operations"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("main")).to_be_focused()

    tab_to(page, page.get_by_role("searchbox"))
    page.keyboard.insert_text(operation)
    expect(page).to_have_url(re.compile(operation))
    expect(page.get_by_text("1–1 of 1")).to_be_visible()
    cancel = page.get_by_role("table").get_by_role("button", name="Cancel operation")
    tab_to(page, cancel)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Go back")).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(cancel).to_be_focused()
    expect(row_with(page, "Running")).to_be_visible()

    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Go back")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(row_with(page, "Cancelled")).to_be_visible()


def test_a_hidden_tab_asks_nothing_until_it_is_shown(open_console):
    page = open_console("/nowhere")
    page.clock.install()
    go_to(page, "Overview")
    expect(page.get_by_role("region", name="Latest statements")).to_be_visible()
    expect(page.get_by_text("Loading…")).to_have_count(0)
    page.evaluate(SHOW_OR_HIDE, "hidden")
    page.evaluate(COUNT_REQUESTS)
    page.clock.run_for(60_000)
    assert page.evaluate("requests") == 0
    with page.expect_request("**/console/overview"):
        page.evaluate(SHOW_OR_HIDE, "visible")


def test_a_new_gateway_says_what_will_fill_each_list(open_console, start_gateway, accounts):
    page = open_console(user=ADMIN, gateway=start_gateway(accounts))
    for name, text in {
        "Operations": "Nothing has run lately",
        "Sessions": "No open sessions",
        "Batches": "No batches yet",
        "History": "No history yet",
        "Engines": "No engines are running",
        "Store tables": "No tables that you may read",
    }.items():
        go_to(page, name)
        expect(page.get_by_text(text)).to_be_visible()


def test_pages_say_when_the_gateway_is_away_and_recover(open_console, start_gateway, accounts):
    gateway = start_gateway(accounts)
    page = open_console("/gateways", ADMIN, gateway=gateway)
    expect(row_with(page, "This one")).to_contain_text("Running")

    page.context.set_offline(True)
    expect(page.get_by_text("This is how things stood at")).to_be_visible()
    expect(row_with(page, "This one")).to_be_visible()
    go_to(page, "Engines")
    expect(page.get_by_role("alert")).to_contain_text("The gateway cannot be reached")
    page.context.set_offline(False)
    expect(page.get_by_text("No engines are running")).to_be_visible()

    gateway.stop()
    expect(page.get_by_text("The gateway cannot be reached")).to_be_visible()


def test_what_is_forbidden_or_not_there_says_so(open_console):
    page = open_console("/gateways")
    expect(page.get_by_role("alert")).to_contain_text("You may not see this")
    expect(page.get_by_role("link", name="Gateways")).to_have_count(0)
    unknown = uuid.uuid4()
    for path, text in {
        "no/such.page": "There is no page at this address",
        f"operations/{unknown}": "This operation is not known",
        f"batches/{unknown}": "This batch is not known",
        f"engines/{unknown}": "This engine is not running",
        "sessions/not%2Fan%20id": "This session is not open",
    }.items():
        page.goto(f"/ui/{path}")
        expect(page.get_by_text(text)).to_be_visible()
