"""The console's files, as the program serves them."""

import gzip
import http.client
import re
from contextlib import closing

import pytest

from tests.rest.browser import FROM_CONSOLE
from tests.support.credentials import password_file
from tests.support.rest import Reply

CONSOLE = "foxtail.frontend.rest.console."


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    """With authentication, which the files must not need."""
    users = password_file(tmp_path_factory.mktemp("users"), {"ann": "ann-pw"})
    return users | {"foxtail.authentication": "FILE"}


def get(gateway, target, headers=None, method="GET"):
    with closing(http.client.HTTPConnection(gateway.endpoints["rest"], timeout=60)) as connection:
        connection.request(method, target, headers=headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())


@pytest.fixture(scope="module")
def index(gateway):
    reply = get(gateway, "/ui/")
    assert reply.status == 200, reply.body
    return reply


@pytest.fixture(scope="module")
def links(index):
    return re.findall(r'(?:src|href)="([^"]+)"', index.body.decode())


@pytest.mark.parametrize("target", ["/", "/ui", "/?from=bookmark"])
def test_the_root_leads_to_the_console(gateway, target):
    reply = get(gateway, target)
    assert (reply.status, reply.headers["Location"]) == (302, "/ui/")


def test_the_page_may_load_nothing_from_elsewhere_and_may_not_be_framed(index):
    policy = dict(
        part.split(" ", 1) for part in index.headers["Content-Security-Policy"].split("; ")
    )
    assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
    assert policy["script-src"] == policy["connect-src"] == "'self'"
    sources = {source for value in policy.values() for source in value.split()}
    assert sources == {"'none'", "'self'", "'unsafe-inline'", "data:"}
    assert index.headers["X-Frame-Options"] == "DENY"
    assert index.headers["X-Content-Type-Options"] == "nosniff"
    assert index.headers["Cache-Control"] == "no-cache"


def test_all_that_the_page_names_is_served_with_its_type(gateway, links):
    types = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
    assert {link.rpartition(".")[2] for link in links} == set(types)
    for link in links:
        headers = get(gateway, link).headers
        assert headers.get_content_type() == types[link.rpartition(".")[2]], link
        assert ("immutable" in headers["Cache-Control"]) == link.startswith("/ui/assets/"), link


def test_a_script_is_compressed_only_for_those_who_take_that(gateway, links):
    script = next(link for link in links if link.endswith(".js"))
    plain = get(gateway, script, {"Accept-Encoding": "br, gzip;q=0.0"})
    packed = get(gateway, script, {"Accept-Encoding": "br, GZIP;q=0.5"})
    assert (plain.headers["Content-Encoding"], packed.headers["Content-Encoding"]) == (None, "gzip")
    assert gzip.decompress(packed.body) == plain.body
    assert packed.headers["Vary"] == "Accept-Encoding"


@pytest.mark.parametrize("target", ["/ui/engines?text=%", "/ui/tables/1/a.js", "/ui/%00"])
def test_any_page_is_the_application(gateway, index, target):
    assert get(gateway, target).body == index.body


def test_a_script_of_another_version_is_not_answered_with_a_page(gateway):
    assert get(gateway, "/ui/assets/index-00000000.js").status == 404


def test_files_are_only_read(gateway, index):
    head = get(gateway, "/ui/", method="HEAD")
    assert (head.status, int(head.headers["Content-Length"])) == (200, len(index.body))
    refused = get(gateway, "/ui/", method="POST")
    assert (refused.status, refused.headers["Allow"]) == (405, "GET, HEAD")


def test_a_folder_is_served_as_it_is_now_and_nothing_beside_it(start_gateway, tmp_path):
    folder = tmp_path / "dist"
    (folder / "assets").mkdir(parents=True)
    (tmp_path / "beside.js").write_text("beside")
    gateway = start_gateway({CONSOLE + "folder": folder})
    assert CONSOLE + "folder" in get(gateway, "/ui/").json["message"]
    (folder / "index.html").write_text("page")
    (folder / "assets/a.js").write_text("script")
    assert get(gateway, "/ui/assets/a.js").body == b"script"
    for way in ("../", "assets/../../", "%2e%2e/", "..%2f", f"{tmp_path}/"):
        reply = get(gateway, f"/ui/{way}beside.js")
        assert reply.status == 404 or reply.body == b"page", way


def test_a_setting_turns_it_all_off(start_gateway):
    gateway = start_gateway({CONSOLE + "enabled": False})
    for target in ("/", "/ui/", "/api/v1/console/login", "/api/v1/console/sessions"):
        assert get(gateway, target, FROM_CONSOLE).status == 404, target
    assert gateway.rest().get("sessions") == []
