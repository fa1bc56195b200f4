"""A client that signs in and calls as the console's pages do."""

import json
import ssl
from collections.abc import Mapping
from http.cookies import Morsel, SimpleCookie

from tests.rest.document import CheckedRest
from tests.support.gateway import Gateway
from tests.support.rest import Reply

COOKIE = "foxtail_console"
FROM_CONSOLE = {"X-Foxtail-Console": "1"}


def browser(
    gateway: Gateway, cookie: str | None = None, tls: ssl.SSLContext | None = None
) -> CheckedRest:
    headers = FROM_CONSOLE | ({} if cookie is None else {"Cookie": f"{COOKIE}={cookie}"})
    return CheckedRest(gateway.endpoints["rest"], None, headers=headers, tls=tls)


def sign_in(
    client: CheckedRest, mechanism: str, headers: Mapping[str, str] | None = None, **fields: str
) -> Reply:
    body = json.dumps({"mechanism": mechanism, **fields}).encode()
    return client.send("POST", "console/login", body, headers)


def cookie_in(reply: Reply) -> Morsel[str]:
    return SimpleCookie(reply.headers["Set-Cookie"])[COOKIE]


def login_of(client: CheckedRest) -> str | None:
    account = client.get("console/login")["account"]
    return str(account["login"]) if account else None
