"""Bearer tokens, which the `openssl` program signs. jwt_test.cc has more on claims and keys."""

import hmac
import http.server
import select
import ssl
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from tests.support.certificates import Authority
from tests.support.credentials import Issuer, Key, encode, hive_user, rest_reply, rest_status
from tests.support.gateway import Gateway

PREFIX = "foxtail.authentication.jwt."
JWT = {"foxtail.authentication": "JWT", "foxtail.authentication.failures.per.user": 100}
RSA = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"]
CURVES = ["ES256", "ES384", "ES512", "EdDSA"]


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    return Issuer(tmp_path_factory.mktemp("issuer"))


@pytest.fixture(scope="module")
def keys(tmp_path_factory, issuer):
    """The issuer's further keys, by algorithm."""
    folder = tmp_path_factory.mktemp("keys")
    keys = dict.fromkeys(RSA, Key(folder, "RS256")) | {name: Key(folder, name) for name in CURVES}
    issuer.publish(issuer.key, *set(keys.values()))
    return keys


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, issuer, keys):
    with Gateway(tmp_path_factory.mktemp("home"), None, JWT | issuer.settings()) as gateway:
        yield gateway


def status(gateway, token):
    return rest_status(gateway, f"Bearer {token}")


def refusal(gateway, token):
    """Returns the cause, which only the audit log has."""
    assert status(gateway, token) == 401
    return gateway.audit(event="login")[-1]["reason"]


@contextmanager
def serving(answer, context=None):
    """Yields a URL. `answer` is called with the handler of each request."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):
                answer(self)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http{'s' if context else ''}://127.0.0.1:{server.server_port}/keys?p=1"
        finally:
            server.shutdown()


def send(handler, body, code=200, **headers):
    handler.send_response(code)
    for name, value in ({"Content-Length": len(body)} | headers).items():
        handler.send_header(name, value)
    handler.end_headers()
    handler.wfile.write(body)


@pytest.mark.parametrize("algorithm", RSA + CURVES)
def test_every_algorithm_is_checked(gateway, issuer, keys, algorithm):
    token = keys[algorithm].sign(issuer.claims("ann"), alg=algorithm)
    assert status(gateway, token) == 200
    header, _, signature = token.split(".")
    assert "signature of the token is wrong" in refusal(
        gateway, f"{header}.{encode(issuer.claims('eve'))}.{signature}"
    )


def test_the_token_says_who_the_user_is(gateway, start_gateway, issuer):
    assert hive_user(gateway, "admin", issuer.token("ann")) == "ann"
    by_claim = start_gateway(JWT | issuer.settings() | {f"{PREFIX}user.claim": "login"})
    assert hive_user(by_claim, "admin", issuer.token("1234", login="bob")) == "bob"
    assert "login of the token is not" in refusal(by_claim, issuer.token("ann"))


def test_bad_tokens_are_refused_for_their_own_reason(gateway, issuer, keys, tmp_path):
    claims = issuer.claims("ann")
    text = f"{encode({'alg': 'HS256', 'kid': issuer.key.id})}.{encode(claims)}"
    by_public_key = (
        f"{text}.{encode(hmac.digest(issuer.file.read_bytes(), text.encode(), 'sha256'))}"
    )
    own = Key(tmp_path)
    cases = [
        (issuer.expired("ann"), "has expired"),
        (issuer.token("ann", exp=None), "has no exp"),
        (issuer.token("ann", nbf=time.time() + 3600), "not valid yet"),
        (issuer.token("ann", iss=None), "another issuer"),
        (issuer.token("ann", aud=None), "another audience"),
        (issuer.forged("ann"), "signature of the token is wrong"),
        (issuer.unsigned("ann"), "alg of the token is not one of"),
        (by_public_key, "alg of the token is not one of"),
        (
            issuer.token("ann").rsplit(".", 1)[0] + "." + encode(bytes(64)),
            "signature of the token is wrong",
        ),
        (issuer.token("ann").rsplit(".", 1)[0] + ".", "signature of the token is wrong"),
        (issuer.key.sign(claims, alg="ES384"), "no key for"),
        (issuer.key.sign(claims, kid=keys["RS256"].id), "no key for"),
        (issuer.key.sign(claims, crit=["exp"]), "crit"),
        (own.sign(claims, jwk=own.jwk()), "no key for"),
    ]
    for token, reason in cases:
        assert reason in refusal(gateway, token)
        assert token not in gateway.log + str(gateway.audit())


def test_keys_come_over_https_and_follow_a_rotation(start_gateway, tmp_path):
    issuer, authority = Issuer(tmp_path), Authority(tmp_path / "authority")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*authority.issue())
    targets = []

    def answer(handler):
        targets.append(handler.path)
        send(handler, issuer.file.read_bytes())

    with serving(answer, context) as url:
        conf = JWT | issuer.settings() | {f"{PREFIX}jwks": url}
        old = issuer.token("ann")
        distrustful = start_gateway(conf)
        assert status(distrustful, old) == 503
        assert "certificate" in distrustful.log

        conf |= {f"{PREFIX}jwks.ca.file": authority.file, f"{PREFIX}jwks.retry.interval": "1ms"}
        gateway = start_gateway(conf)
        assert [status(gateway, old), status(gateway, old)] == [200, 200]
        assert targets == ["/keys?p=1"]

        issuer.key = Key(tmp_path)
        issuer.publish(issuer.key)
        new = issuer.token("ann")
        assert [status(gateway, new), status(gateway, old)] == [200, 401]
    assert status(gateway, new) == 200


def trickle(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
    # Ends when the gateway hangs up.
    while not select.select([handler.connection], [], [], 0.05)[0]:
        handler.wfile.write(b" ")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda handler: send(handler, b"", 302, Location="/other"), "status 302"),
        (lambda handler: send(handler, b"<html>"), "not JSON"),
        (lambda handler: send(handler, b" " * (2 << 20)), "1048576"),
        (trickle, "time ran out"),
    ],
    ids=["redirect", "html", "huge", "trickle"],
)
def test_a_broken_key_server_is_an_outage(start_gateway, issuer, answer, cause):
    with serving(answer) as url:
        timeout = "500ms" if answer is trickle else "60s"
        conf = {f"{PREFIX}jwks": url, f"{PREFIX}jwks.timeout": timeout}
        gateway = start_gateway(JWT | issuer.settings() | conf)
        reply = rest_reply(gateway, f"Bearer {issuer.token('ann')}")
    assert reply.status == 503
    assert "keys of the identity provider are unavailable" in reply.json["message"]
    assert cause in gateway.log
