"""`foxtail sql` and the JDBC drivers, with Kerberos."""

import os
import socket
import subprocess
import time
from pathlib import Path

import pytest

from tests.security.sql_client import (
    PROMPT,
    WHO,
    SqlError,
    ask,
    binary_url,
    http_url,
    keytab_options,
    on_terminal,
    value_of,
)
from tests.support.capture import Capture
from tests.support.gateway import Gateway
from tests.support.gss import LAYERS
from tests.support.java import SHORT_LIVED, hive_jdbc_classpath, java_command

MARKER = "marker_5d1b77e2"
ECHO = f"SELECT '{MARKER}' AS value"


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, kdc, with_kerberos):
    layers = {"kyuubi.authentication.sasl.qop": ",".join(LAYERS)}
    with Gateway(
        tmp_path_factory.mktemp("home"), conf=with_kerberos | layers, env=kdc.env
    ) as gateway:
        yield gateway


def every_way(gateway):
    return [*(f"{binary_url(gateway)};saslQop={qop}" for qop in LAYERS), http_url(gateway)]


def test_a_keytab_needs_no_kinit_and_leaves_no_tickets(gateway, kdc, tmp_path):
    env = kdc.env | {"KRB5CCNAME": str(tmp_path / "tickets")}
    text = "0123456789" * 500_000
    for url in every_way(gateway):
        statement = f"SELECT current_user() || '{text}' AS value"
        assert value_of(url + keytab_options(kdc), statement, env=env) == "alice" + text
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("url_of", [binary_url, http_url])
def test_hives_url_uses_the_tickets_of_kinit(gateway, kdc, url_of):
    url = url_of(gateway).replace("127.0.0.1", "localhost")
    tickets = kdc.ticket_cache("bob")
    for server in (kdc.service, f"foxtail/_HOST@{kdc.realm}", "foxtail/_HOST"):
        env = kdc.env | {"KRB5CCNAME": str(tickets)}
        assert value_of(f"{url};principal={server}", env=env) == "bob"
    url += f";principal={kdc.service}"
    assert value_of(f"{url};kyuubiClientTicketCache={tickets}", env=kdc.env) == "bob"
    with pytest.raises(SqlError, match="Run kinit"):
        value_of(url, env=kdc.env)


@pytest.mark.parametrize(
    ("option", "seen"), [(";saslQop=auth-int", True), (";saslQop=auth-conf", False), ("", False)]
)
def test_auth_conf_hides_what_is_said_and_is_preferred(gateway, kdc, option, seen):
    with Capture() as capture:
        url = f"jdbc:hive2://{capture.via(gateway.endpoints['thrift'])}/{option}"
        assert value_of(url + keytab_options(kdc), ECHO, env=kdc.env) == MARKER
    assert b"GSSAPI" in capture.traffic[gateway.port]
    assert (MARKER.encode() in capture.traffic[gateway.port]) == seen


def test_the_client_takes_no_weaker_layer_than_it_asks_for(start_gateway, kdc, with_kerberos):
    url = binary_url(start_gateway(with_kerberos, env=kdc.env)) + keytab_options(kdc)
    with pytest.raises(SqlError, match="is auth, not auth-conf"):
        value_of(f"{url};saslQop=auth-conf", env=kdc.env)


def test_a_server_must_prove_itself(kdc, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as impostor:
        url = f"jdbc:hive2://127.0.0.1:{impostor.getsockname()[1]}/{keytab_options(kdc)}"
        impostor.settimeout(60)
        with on_terminal(tmp_path, url, env=kdc.env) as shell, impostor.accept()[0] as connection:
            connection.sendall(b"\5\0\0\0\0")  # SASL's "complete".
            shell.expect("has not proved who it is")


def test_a_login_that_cannot_work_names_the_cause(gateway, kdc, tmp_path):
    stale, removed = kdc.keytab("carol"), kdc.keytab("dave")
    kdc.admin("cpw", "-randkey", "carol")
    kdc.admin("delprinc", "dave")
    kdc.keytab("hive/localhost")
    for options, cause in [
        (keytab_options(kdc, keytab=tmp_path / "absent"), "absent' not found"),
        (keytab_options(kdc, keytab=kdc.krb5_conf), "format"),
        (keytab_options(kdc, keytab=kdc.keytab("bob")), "No key table entry found for alice"),
        (keytab_options(kdc, "carol", keytab=stale), "not those that the KDC has"),
        (keytab_options(kdc, "dave", keytab=removed), "dave.* not found in Kerberos database"),
        (keytab_options(kdc, server=kdc.principal("no/such")), "no/such.* not found in Kerberos"),
        (keytab_options(kdc, server=kdc.principal("hive/localhost")), "ticket is refused"),
    ]:
        for url in (binary_url(gateway), http_url(gateway)):
            with pytest.raises(SqlError, match=cause):
                value_of(url + options, env=kdc.env)


def test_open_sessions_outlast_the_kdc(gateway, kdc, tmp_path):
    options = keytab_options(kdc)
    with (
        on_terminal(tmp_path, binary_url(gateway) + options, env=kdc.env) as binary,
        on_terminal(
            tmp_path, f"{http_url(gateway)};cookieAuth=false{options}", env=kdc.env
        ) as http,
    ):
        for shell in (binary, http):
            shell.expect_exact(PROMPT)
        kdc.stop()
        try:
            with pytest.raises(SqlError, match="Cannot contact any KDC"):
                value_of(binary_url(gateway) + options, env=kdc.env)
            assert "alice" in ask(binary, WHO) and "alice" in ask(http, WHO)
        finally:
            kdc.start()
    assert value_of(binary_url(gateway) + options, env=kdc.env) == "alice"


def test_a_silent_kdc_is_given_up_in_time(gateway, kdc):
    url = f"{binary_url(gateway)}{keytab_options(kdc)};connectTimeout=300"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = kdc.env | {"KRB5_CONFIG": str(kdc.profile_for(silent.getsockname()[1]))}
        start = time.monotonic()
        with pytest.raises(SqlError, match="the KDC has not answered in 300 ms"):
            value_of(url, env=env)
    assert time.monotonic() - start < 8


def test_a_ticket_that_runs_out_is_replaced_from_the_keytab(gateway, kdc, tmp_path, wait_until):
    options = keytab_options(kdc, "brief")
    kdc.admin("modprinc", "-maxlife", "3s", "brief")
    url = f"{http_url(gateway)};cookieAuth=false{options}"
    with on_terminal(tmp_path, url, env=kdc.env) as shell:
        shell.expect_exact(PROMPT)
        expiry = time.monotonic() + 4

        def has_outlived_its_first_ticket():
            late = time.monotonic() > expiry
            assert "brief" in ask(shell, WHO)
            return late

        wait_until(has_outlived_its_first_ticket, interval=0.5)


def users_over_jdbc(classpath, urls, kdc, *properties, **env):
    options = [*SHORT_LIVED, *properties, f"-Djava.security.krb5.conf={kdc.krb5_conf}"]
    command = java_command(Path(__file__).with_name("JdbcLogins.java"), classpath, *options)
    done = subprocess.run(
        [*command, *urls], env=os.environ | kdc.env | env, capture_output=True, text=True
    )
    print(done.stderr)  # Has the stack traces, for a failure's report.
    assert done.returncode == 0
    return [line.removeprefix("=> ") for line in done.stdout.splitlines() if line.startswith("=> ")]


def test_kyuubis_driver_logs_in_with_a_keytab_or_after_kinit(gateway, kdc):
    urls = [url + keytab_options(kdc) for url in every_way(gateway)]
    urls.append(f"{binary_url(gateway)};principal={kdc.service}")
    urls.append(binary_url(gateway) + keytab_options(kdc, "bob", keytab=kdc.keytab("alice")))
    env = {"KRB5CCNAME": str(kdc.ticket_cache("carl"))}
    *users, failure = users_over_jdbc(os.environ["FOXTAIL_KYUUBI_JDBC_JAR"], urls, kdc, **env)
    assert users == ["alice"] * 4 + ["carl"]
    assert "Exception" in failure


@pytest.mark.parametrize("version", [pytest.param(2, marks=pytest.mark.cluster), 4])
def test_hives_driver_uses_the_tickets_of_kinit(gateway, kdc, version):
    urls = [f"{url};principal={kdc.service}" for url in every_way(gateway)]
    # Hadoop's login reads the cache only if a core-site.xml asks for Kerberos.
    from_cache = "-Djavax.security.auth.useSubjectCredsOnly=false"
    env = {"KRB5CCNAME": str(kdc.ticket_cache("bob"))}
    users = users_over_jdbc(hive_jdbc_classpath(version), urls, kdc, from_cache, **env)
    assert users == ["bob"] * 4
