"""Signing in against a real OpenLDAP server, and taking groups from it."""

import select
import socket
import socketserver
import threading
import time
from contextlib import contextmanager

import pytest
from thrift.transport.TTransport import TTransportException

from tests.support.certificates import Authority
from tests.support.credentials import (
    basic,
    connect,
    hive_user,
    password_file,
    rest_reply,
    rest_status,
    value_of,
)
from tests.support.gateway import GatewayError
from tests.support.slapd import BASE, GROUPS, PEOPLE, PREFIX, Slapd, entry, person
from tests.support.thrift_client import ThriftClient

STAFF = f"ou=staff,{BASE}"
HIDDEN = f"ou=hidden,{BASE}"
ODD_NAME = "o*(b\\r),i+n"
SMITH = f"cn=Sam Smith,{STAFF}"
LDIF = "".join(
    [
        entry(STAFF, "organizationalUnit"),
        entry(HIDDEN, "organizationalUnit"),
        person(f"uid=cy,{STAFF}", "cy", "uid: cy", "uid: alias", f"memberOf: cn=auditors,{STAFF}"),
        person(f"uid=o*(b\\5cr)\\2ci\\2bn,{PEOPLE}", ODD_NAME),
        person(f"uid=twin,{PEOPLE}", "twin"),
        person(f"uid=twin,{STAFF}", "twin"),
        person(f"uid=shy,{HIDDEN}", "shy"),
        person(SMITH, "sam", "sAMAccountName: SSmith", "userPrincipalName: sam@example.com"),
        entry(f"cn=Data Admins,{GROUPS}", "groupOfNames", f"member: uid=bob,{PEOPLE}"),
        entry(f"cn=legacy,{GROUPS}", "organizationalRole", "description: eve"),
        # Not among the groups, but with the name of one, and then with a user's.
        entry(f"cn=auditors,{STAFF}", "groupOfNames", f"member: uid=cy,{STAFF}"),
        entry(f"cn=ann,{STAFF}", "groupOfNames", f"member: uid=cy,{STAFF}"),
    ]
)
TWO_PATTERNS = f"uid=%s,{PEOPLE}:uid=%s,{STAFF}"
NO_ACCOUNT = {"binddn": "", "bindpw": "", "provideGroups": False}
MODES = pytest.mark.parametrize("mode", [{}, NO_ACCOUNT], ids=["search", "pattern"])


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def directory(tmp_path_factory, authority):
    with Slapd(tmp_path_factory.mktemp("ldap"), ldif=LDIF, certificate=authority.issue()) as slapd:
        yield slapd


@pytest.fixture
def start(start_gateway, directory):
    """Starts a gateway. It takes the directory's settings by their last words, and then others."""

    def start(ldap=None, conf=None, **options):
        settings = {"foxtail.authentication": "LDAP", **directory.settings()}
        settings |= {PREFIX + key: value for key, value in (ldap or {}).items()}
        return start_gateway(settings | (conf or {}), **options)

    return start


def status(gateway, user, password_of=None):
    return rest_status(gateway, basic(user, Slapd.password(password_of or user)))


def admitted(gateway, users=("ann", "bob", "cy", "eve")):
    statuses = {user: status(gateway, user) for user in users}
    assert set(statuses.values()) <= {200, 401}, gateway.log
    return [user for user in users if statuses[user] == 200]


def signed_in_as(gateway, user, password_of):
    """Opens no session, and so starts no engine."""
    with ThriftClient(gateway.host, gateway.port, user, password=Slapd.password(password_of)):
        return gateway.audit(event="login")[-1]["login"]


def last_reason(gateway):
    return gateway.audit(event="login")[-1]["reason"]


def trusting(authority):
    return {"ssl.truststore.path": authority.file}


@contextmanager
def listener():
    """A port at which the system accepts connections, and nothing answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server, f"127.0.0.1:{server.getsockname()[1]}"


@MODES
def test_only_the_right_password_signs_in(start, mode):
    gateway = start(mode | {"userDNPattern": TWO_PATTERNS})
    assert hive_user(gateway, "ann", Slapd.password("ann")) == "ann"
    assert admitted(gateway, ["ann", "cy", "nobody"]) == ["ann", "cy"]
    with pytest.raises(TTransportException, match="wrong user name or password"):
        connect(gateway, "ann", Slapd.password("bob"))
    # This directory would answer "success" to the first, and a C string would end at the NUL.
    for password in ("", " ", Slapd.password("ann") + "\0x"):
        assert rest_status(gateway, basic("ann", password)) == 401
    assert "directory-pw" not in gateway.log + str(gateway.audit())


@MODES
def test_a_name_is_never_syntax(start, mode):
    gateway = start(mode | {"userDNPattern": f"uid=%s,{PEOPLE}:uid=%s,{BASE}"})
    assert status(gateway, ODD_NAME) == 200
    for name in ("an*", "ann)(uid=*", "\\61nn", "ann,ou=people", f"uid=ann,{PEOPLE}", "ann\0"):
        assert status(gateway, name, "ann") == 401, name


@MODES
def test_a_person_has_one_name(start, mode):
    gateway = start(
        mode | {"userDNPattern": TWO_PATTERNS},
        {"foxtail.server.limit.connections.user.deny.list": "eve"},
    )
    for spelling in ("ANN", "ａnn", "ann\u00a0"):
        assert signed_in_as(gateway, spelling, "ann") == "ann"
    assert status(gateway, " ann", "ann") == 401
    with pytest.raises(Exception, match="may not connect"):
        connect(gateway, "Eve", Slapd.password("eve"))
    assert status(gateway, "twin") == 401
    assert "Several entries" in last_reason(gateway)


def test_a_search_finds_users_anywhere_below_the_base_and_by_their_aliases(start):
    gateway = start({"userDNPattern": ""})
    assert signed_in_as(gateway, "alias", "cy") == "cy"
    for name in ("ssmith", "sam@example.com"):
        assert signed_in_as(gateway, name, "sam") == "ssmith"


def test_a_user_who_cannot_read_their_entry_must_spell_their_name_plainly(start):
    gateway = start(NO_ACCOUNT | {"userDNPattern": f"uid=%s,{HIDDEN}"})
    assert signed_in_as(gateway, "SHY", "shy") == "shy"
    assert status(gateway, "ｓhy", "shy") == 401
    assert "spelling cannot be checked" in last_reason(gateway)


@contextmanager
def binding_by_principal(directory, dns):
    """Yields the URL of a proxy that takes NAME@DOMAIN in a bind, as Active Directory does."""

    def translated(request):
        if request[5:6] != b"\x60":
            return request
        name, password = request[12 : 12 + request[11]], request[12 + request[11] :]
        dn = dns.get(name.decode(), name.decode()).encode()
        bind = request[7:11] + bytes([len(dn)]) + dn + password
        return bytes([0x30, len(bind) + 5, *request[2:6], len(bind)]) + bind

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", directory.port)) as server:
                while True:
                    source = select.select([self.request, server], [], [])[0][0]
                    if not (data := source.recv(1 << 16)):
                        return
                    if source is server:
                        self.request.sendall(data)
                    else:
                        server.sendall(translated(data))

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield f"ldap://127.0.0.1:{proxy.server_address[1]}"
        finally:
            proxy.shutdown()


def test_a_domain_is_added_to_the_name(start, directory):
    dns = dict.fromkeys(["sam@example.com", "ssmith@example.com", "ann@example.com"], SMITH)
    with binding_by_principal(directory, dns) as url:
        bare = {"url": url, "domain": "example.com", "baseDN": "", "userDNPattern": ""}
        gateway = start(NO_ACCOUNT | bare)
        for name in ("sam", "ssmith", "sam@example.com"):
            assert signed_in_as(gateway, name, "sam") == "ssmith"
        # The bind succeeds, but as someone other than the entry that has this name.
        assert status(gateway, "ann", "sam") == 401


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"userFilter": "Ann, cy"}, ["ann", "cy"]),
        ({"groupFilter": "AUDITORS, Data Admins"}, ["bob", "eve"]),
        ({"groupFilter": "auditors"} | NO_ACCOUNT, ["eve"]),
        ({"groupFilter": "analysts", "userFilter": "ann,eve"}, ["ann"]),
        ({"groupFilter": "auditors,Data Admins", "userMembershipKey": "memberOf"}, ["eve"]),
        (
            {
                "groupFilter": "legacy",
                "groupClassKey": "organizationalRole",
                "groupMembershipKey": "description",
            },
            ["eve"],
        ),
        (
            {"customLDAPQuery": "(|(uid=bob)(cn=auditors))", "userFilter": "ann"},
            ["bob", "cy", "eve"],
        ),
        ({"customLDAPQuery": "(&(objectClass=groupOfNames)(cn=ann))"}, ["cy"]),
        ({"customLDAPQuery": "(&(cn=legacy)(description=%s))"}, ["eve"]),
    ],
)
def test_filters_limit_who_signs_in(start, filters, expected):
    assert admitted(start({"userDNPattern": TWO_PATTERNS} | filters)) == expected


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [0, 0, 2]),
        ({"userMembershipKey": "memberOf"}, [0, 0, 2]),
        ({"groupFilter": "Data Admins,analysts,auditors"}, [0, 1, 2]),
    ],
)
def test_groups_feed_the_group_share_level(start, settings, expected):
    gateway = start(settings, {"foxtail.engine.share.level": "GROUP"})
    engines = []
    for user in ("ann", "bob", "eve"):
        with connect(gateway, user, Slapd.password(user)) as connection:
            engines.append(value_of(connection, "KYUUBI DESCRIBE ENGINE"))
    assert [engines.index(engine) for engine in engines] == expected


def test_a_group_base_that_is_not_there_is_a_fault_and_not_no_groups(start):
    ldap = {"groupDNPattern": f"cn=%s,ou=typo,{BASE}"}
    gateway = start(ldap, {"foxtail.engine.share.level": "GROUP"})
    with pytest.raises(Exception, match="LDAP directory is unavailable"):
        connect(gateway, "ann", Slapd.password("ann"))
    assert f"ou=typo,{BASE} does not exist" in gateway.log


def test_a_wrong_bind_password_is_not_the_users_fault(start):
    gateway = start({"bindpw": "wrong"})
    assert status(gateway, "ann") == 503
    assert f"refused {PREFIX}binddn" in gateway.log


@pytest.mark.parametrize("start_tls", [False, True], ids=["ldaps", "starttls"])
def test_tls_needs_a_trusted_certificate_for_the_servers_name(
    start, directory, authority, tmp_path, start_tls
):
    def at(slapd):
        return {"url": slapd.url if start_tls else slapd.secure_url, "startTLS": start_tls}

    logged = len(directory.log)
    assert admitted(start(at(directory) | trusting(authority)), ["ann", "nobody"]) == ["ann"]
    assert "TLS established" in directory.log[logged:]

    lax = tmp_path / "ldap.conf"
    lax.write_text(f"TLS_REQCERT never\nTLS_CACERT {authority.file}\n")
    env = {"LDAPCONF": str(lax), "LDAPTLS_REQCERT": "never", "LDAPTLS_CACERT": str(authority.file)}
    gateway = start(at(directory), env=env)
    assert status(gateway, "ann") == 503
    assert "certificate" in gateway.log

    with Slapd(tmp_path, certificate=authority.issue("other.example.com")) as impostor:
        assert status(start(at(impostor) | trusting(authority), env=env), "ann") == 503
        assert " BIND " not in impostor.log


def test_a_server_without_starttls_gets_no_password(start, authority, tmp_path):
    with Slapd(tmp_path) as plain:
        gateway = start({"url": plain.url, "startTLS": True} | trusting(authority))
        assert status(gateway, "ann") == 503
        assert "StartTLS failed" in gateway.log
        assert " BIND " not in plain.log


def test_a_gateway_with_tls_sends_passwords_in_the_clear_only_if_told_to(start, authority):
    with pytest.raises(GatewayError, match="would get passwords in the clear"):
        start({}, authority.settings())
    start({"allowPlaintext": True}, authority.settings())


def test_referrals_are_not_followed(start, tmp_path):
    with listener() as (elsewhere, address):
        away = f"ou=away,{PEOPLE}"
        ldif = entry(away, "referral", "objectClass: extensibleObject", f"ref: ldap://{address}/")
        with Slapd(tmp_path, ldif=ldif) as slapd:
            patterns = f"uid=%s,{away}:uid=%s,{PEOPLE}"
            ldap = NO_ACCOUNT | {"url": slapd.url, "userDNPattern": patterns}
            assert status(start(ldap, env={"LDAPREFERRALS": "on"}), "ann") == 200
        assert not select.select([elsewhere], [], [], 0)[0]


def test_the_next_server_takes_over_and_is_then_asked_first(start, directory):
    with socket.socket() as closed, listener() as (_, stalled):
        closed.bind(("127.0.0.1", 0))
        urls = f"ldap://127.0.0.1:{closed.getsockname()[1]} ldaps://{stalled} {directory.url}"
        gateway = start({"url": urls, "timeout": "3s"})
        assert admitted(gateway, ["ann", "bob", "nobody"]) == ["ann", "bob"]
    assert gateway.log.count("LDAP server 127.0.0.1") == 2


def test_open_sessions_go_on_while_the_directory_is_down(start, tmp_path):
    conf = password_file(tmp_path, {"rescue": "break glass"})
    conf |= {"foxtail.authentication": "LDAP,FILE", "foxtail.engine.share.level": "GROUP"}
    conf["hadoop.user.group.static.mapping.overrides"] = "rescue=operators"
    with Slapd(tmp_path) as slapd:
        gateway = start({"url": slapd.url, "timeout": "1s"}, conf)
        with connect(gateway, "ann", Slapd.password("ann")) as connection:
            with slapd.paused():
                began = time.monotonic()
                reply = rest_reply(gateway, basic("bob", Slapd.password("bob")))
                assert time.monotonic() - began < 5
                assert reply.status == 503
                assert "LDAP directory is unavailable" in reply.json["message"]
                assert value_of(connection, "SELECT 1") == 1

            slapd.stop()
            with pytest.raises(TTransportException, match="LDAP directory is unavailable"):
                connect(gateway, "bob", Slapd.password("bob"))
            assert value_of(connection, "SELECT 2") == 2
            assert hive_user(gateway, "rescue", "break glass") == "rescue"

        slapd.start()
        assert status(gateway, "bob") == 200
