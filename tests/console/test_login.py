"""Signing in and out of the console, by each mechanism that a gateway may offer."""

import re

from playwright.sync_api import expect

from tests.console.support import ALICE, BOB, PASSWORDS, assert_accessible, rest_as, row_with
from tests.support.credentials import Issuer


def sign_in(page, user, password=None):
    """By keyboard alone, from where the form puts the focus."""
    expect(page.get_by_label("User name")).to_be_focused()
    page.keyboard.insert_text(user)
    page.keyboard.press("Tab")
    page.keyboard.insert_text(password or PASSWORDS[user])
    page.keyboard.press("Enter")


def expect_signed_in(page, user):
    expect(page.get_by_role("banner").get_by_text(user, exact=True)).to_be_visible()


def test_a_wrong_password_is_refused_and_the_right_one_opens_the_page_asked_for(open_console):
    page = open_console("/sessions?state=idle", user=None)
    sign_in(page, BOB, "not his")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    expect(page.get_by_label("Password")).to_be_empty()
    assert_accessible(page)

    page.keyboard.insert_text(PASSWORDS[BOB])
    page.keyboard.press("Enter")
    expect_signed_in(page, BOB)
    expect(page.get_by_role("combobox", name="State")).to_have_value("idle")
    expect(page).to_have_title("Sessions · Foxtail")
    page.reload()
    expect_signed_in(page, BOB)
    assert page.evaluate("document.cookie") == ""


def test_a_sign_in_that_ends_leads_to_the_form_and_back(open_console):
    page = open_console("/operations?text=kept")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.context.clear_cookies()  # As the browser does when the cookie expires.
    expect(page.get_by_text("Your sign-in has ended")).to_be_visible()
    sign_in(page, ALICE)
    expect(page.get_by_role("searchbox")).to_have_value("kept")


def test_signing_out_leaves_nothing_for_the_next_user(open_console, gateway, connect):
    rest_as(gateway, ALICE).query(connect(ALICE), "SELECT 1 AS private_to_alice")
    page = open_console("/operations")
    expect(row_with(page, "private_to_alice")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page).to_have_url(re.compile(r"/ui/?$"))
    expect(page.get_by_text("Your sign-in has ended")).to_have_count(0)
    assert page.context.cookies() == []

    # With no answer of his own, anything that Bob saw would have been kept from Alice's.
    page.route("**/console/operations?*", lambda route: route.abort())
    sign_in(page, BOB)
    page.get_by_role("link", name="Operations", exact=True).click()
    expect(page.get_by_text("It may be restarting")).to_be_visible()
    expect(page.get_by_text("private_to_alice")).to_have_count(0)


def test_a_token_is_offered_beside_a_password(open_console, start_gateway, accounts, tmp_path):
    issuer = Issuer(tmp_path)
    gateway = start_gateway(accounts | issuer.settings() | {"foxtail.authentication": "FILE,JWT"})
    page = open_console(user=None, gateway=gateway)
    page.get_by_role("button", name="Use a token").click()
    page.get_by_label("Token").fill(issuer.expired("carol"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("Token").fill(issuer.token("carol"))
    page.keyboard.press("Enter")
    expect_signed_in(page, "carol")


def test_without_authentication_a_name_is_enough(open_console, start_gateway):
    page = open_console(user=None, gateway=start_gateway())
    expect(page.get_by_text("no authentication")).to_be_visible()
    expect(page.get_by_label("Password")).to_have_count(0)
    page.get_by_label("User name").fill("dora")
    page.keyboard.press("Enter")
    expect_signed_in(page, "dora")
