"""Runs `foxtail sql` with credentials, apart from those of whoever runs the tests."""

import json
import os
import subprocess
from contextlib import contextmanager

import pexpect

from tests.support.gateway import FOXTAIL

WHO = "SELECT current_user() AS value"
PROMPT = "foxtail> "
# These tests fail more logins than a user would.
LENIENT = {
    "foxtail.authentication.failures.per.user": 1000,
    "foxtail.authentication.failures.per.address": 1000,
}
UNSET = dict.fromkeys(["FOXTAIL_PASSWORD", "FOXTAIL_TOKEN", "FOXTAIL_CA_FILE", "JWT"], "")


class SqlError(Exception):
    """What the program wrote to standard error."""


def binary_url(gateway):
    return f"jdbc:hive2://{gateway.endpoints['thrift']}/"


def http_url(gateway):
    address = gateway.endpoints["thrift_http"]
    return f"jdbc:hive2://{address}/;transportMode=http;httpPath=cliservice"


def keytab_options(kdc, principal="alice", *, keytab=None, server=None):
    return (
        f";kyuubiClientPrincipal={kdc.principal(principal)}"
        f";kyuubiClientKeytab={keytab or kdc.keytab(principal)}"
        f";kyuubiServerPrincipal={server or kdc.service}"
    )


def value_of(url, statement=WHO, *, env=None):
    """Returns the column `value` of the first row, or raises SqlError."""
    done = subprocess.run(
        [FOXTAIL, "sql", url, "--format", "json"],
        input=statement,
        env=os.environ | UNSET | (env or {}),
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        raise SqlError(done.stderr)
    return json.loads(done.stdout)[0]["value"]


@contextmanager
def on_terminal(folder, *arguments, env=None):
    """Its history goes in `folder`."""
    own = UNSET | {"XDG_STATE_HOME": str(folder), "TERM": "xterm"} | (env or {})
    shell = pexpect.spawn(
        str(FOXTAIL), ["sql", *arguments], env=os.environ | own, encoding="utf-8", timeout=60
    )
    shell.delaybeforesend = None
    try:
        yield shell
    finally:
        shell.close(force=True)


def ask(shell, statement):
    """Returns what the shell, which must be at its prompt, prints before the next."""
    shell.sendline(f"{statement};")
    shell.expect(r"\d s\)|Error")
    printed = shell.before + shell.after
    shell.expect_exact(PROMPT)
    return printed + shell.before
