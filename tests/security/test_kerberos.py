"""The gateway's side of Kerberos, against a real KDC."""

import base64
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from thrift.transport.TTransport import TTransportException

from tests.security.sql_client import WHO
from tests.support.gateway import Gateway, GatewayError
from tests.support.gss import LAYERS, SaslClient
from tests.support.kdc import Kdc
from tests.support.thrift_client import ThriftClient

RULES = r"RULE:[2:$1-$2@$0](.*-batch@FOXTAIL\.TEST)s/-.*/_jobs//L RULE:[1:$1]"


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, kdc, with_kerberos):
    own = {
        "kyuubi.authentication.sasl.qop": ",".join(LAYERS),
        "hadoop.security.auth_to_local": RULES,
    }
    with Gateway(tmp_path_factory.mktemp("home"), conf=with_kerberos | own, env=kdc.env) as gateway:
        yield gateway


def connect(gateway, sasl):
    return ThriftClient(gateway.host, gateway.port, "someone_else", kerberos=sasl)


def user_of(gateway, initiator, *terms):
    with (
        connect(gateway, SaslClient(initiator, *terms)) as client,
        client.open_session() as session,
    ):
        return session.query(WHO)[0][0]


def negotiate(gateway, token):
    header = {"Authorization": f"Negotiate {base64.b64encode(token).decode()}"}
    return gateway.rest(None).send("GET", "sessions", headers=header)


class Recording:
    """An initiator that sends a token which it has overheard."""

    def __init__(self, token):
        self.step = lambda: token


@pytest.mark.parametrize("qop", LAYERS)
def test_each_layer_carries_megabytes_both_ways(gateway, kdc, qop):
    text = "0123456789" * 500_000
    sasl = SaslClient(kdc.initiator("alice"), qop)
    with connect(gateway, sasl) as client, client.open_session() as session:
        assert session.query(f"SELECT current_user(), '{text}'") == [("alice", text)]


def test_a_weaker_layer_than_allowed_is_refused(start_gateway, kdc, with_kerberos):
    strict = start_gateway(
        with_kerberos | {"kyuubi.authentication.sasl.qop": "auth-conf"}, env=kdc.env
    )
    for qop in ("auth", "auth-int"):
        with pytest.raises(TTransportException, match=f"must be auth-conf, not {qop}"):
            user_of(strict, kdc.initiator("alice"), qop)
    assert user_of(strict, kdc.initiator("alice"), "auth-conf") == "alice"


@pytest.mark.parametrize("fault", ["changed", "repeated", "not encrypted"])
def test_a_bad_frame_ends_the_connection(gateway, kdc, fault):
    sasl = SaslClient(kdc.initiator("alice"), "auth-conf")
    encode, frames = sasl.encode, []

    def keep(plain):
        frames.append(encode(plain)[1])
        return True, frames[-1]

    def change(plain):
        frame = encode(plain)[1]
        return True, frame[:-1] + bytes([frame[-1] ^ 1])

    sasl.encode = keep
    with connect(gateway, sasl) as client:
        client.open_session()
        if fault == "not encrypted":
            sasl.qop = "auth-int"
        else:
            sasl.encode = change if fault == "changed" else lambda _: (True, frames[0])
        with pytest.raises(TTransportException):
            client.open_session()


def test_rules_give_the_user(gateway, kdc):
    assert user_of(gateway, kdc.initiator("Etl/batch")) == "etl_jobs"
    with pytest.raises(TTransportException, match="no rule"):
        user_of(gateway, kdc.initiator("etl/other"))
    refused = negotiate(gateway, kdc.spnego_token("etl/other"))
    assert refused.status == 401 and "no rule" in refused.json["message"]


def test_nobody_signs_in_as_another(gateway, kdc):
    assert user_of(gateway, kdc.initiator("alice"), "auth", kdc.principal("alice")) == "alice"
    with pytest.raises(TTransportException, match="cannot sign in as bob"):
        user_of(gateway, kdc.initiator("alice"), "auth", "bob")


@pytest.mark.parametrize("spnego", [True, False])
@pytest.mark.parametrize("service", [Kdc.http, Kdc.service])
def test_http_takes_either_principal_and_proves_itself(gateway, kdc, service, spnego):
    initiator = kdc.initiator("alice", service, spnego=spnego)
    reply = negotiate(gateway, initiator.step())
    assert reply.status == 200
    initiator.step(base64.b64decode(reply.headers["WWW-Authenticate"].split()[1]))
    assert initiator.complete


def bad_tokens(gateway, kdc, service, *, spnego):
    """Returns new ones, each with the cause of its refusal."""
    used, fresh = (kdc.initiator("alice", service, spnego=spnego).step() for _ in range(2))
    assert negotiate(gateway, used).status == 200
    return [
        (used, "replay"),
        (kdc.initiator("alice", service, spnego=spnego, expired=True).step(), "expired"),
        (kdc.initiator("alice", "HTTP/elsewhere", spnego=spnego).step(), "HTTP/elsewhere"),
        (fresh[:-1] + bytes([fresh[-1] ^ 1]), "integrity"),
        (fresh[:100], "refused"),
        (b"NTLMSSP\0\1\0\0\0", "refused"),
    ]


def test_sasl_refuses_bad_tickets_with_their_cause(gateway, kdc):
    for token, cause in bad_tokens(gateway, kdc, kdc.service, spnego=False):
        with pytest.raises(TTransportException, match=cause):
            user_of(gateway, Recording(token))


@pytest.mark.parametrize("service", [Kdc.http, Kdc.service])
def test_http_refuses_bad_tickets_with_their_cause(gateway, kdc, service):
    for token, cause in bad_tokens(gateway, kdc, service, spnego=True):
        refused = negotiate(gateway, token)
        assert refused.status == 401 and cause in refused.json["message"]


def test_a_token_that_comes_many_times_at_once_passes_once(gateway, kdc):
    token = kdc.spnego_token("alice")
    with ThreadPoolExecutor(8) as pool:
        statuses = pool.map(lambda _: negotiate(gateway, token).status, range(8))
    assert sorted(statuses) == [200] + [401] * 7


def test_the_replay_cache_outlasts_a_restart_and_may_be_kept_apart(
    start_gateway, gateway, kdc, with_kerberos, tmp_path
):
    own = {"foxtail.authentication.kerberos.replay.cache": tmp_path / "replays"}
    apart = start_gateway(with_kerberos | own, env=kdc.env | {"KRB5RCACHETYPE": "none"})
    token = kdc.spnego_token("alice")
    assert [negotiate(each, token).status for each in (gateway, apart)] == [200, 200]
    assert "replay" in negotiate(apart.restart(), token).json["message"]


def test_host_is_this_machine_and_new_keys_need_no_restart(start_gateway, kdc, tmp_path):
    principal = kdc.principal(f"rotated/{socket.gethostname().lower()}")
    keytab = shutil.copy(kdc.keytab(principal), tmp_path)
    conf = {"kyuubi.kinit.principal": "rotated/_HOST", "kyuubi.kinit.keytab": keytab}
    gateway = start_gateway(conf | {"kyuubi.authentication": "KERBEROS"}, env=kdc.env)
    before = kdc.initiator("alice", principal)
    kdc.admin("ktadd", "-k", keytab, principal)
    assert (
        user_of(gateway, before) == user_of(gateway, kdc.initiator("alice", principal)) == "alice"
    )


def test_unusable_settings_stop_the_start(start_gateway, kdc, with_kerberos, tmp_path):
    for change, cause in [
        ({"kyuubi.kinit.principal": "", "kyuubi.spnego.principal": ""}, "Kerberos needs"),
        ({"kyuubi.kinit.keytab": ""}, "needs foxtail.kinit.keytab"),
        ({"kyuubi.kinit.keytab": tmp_path / "absent"}, "Cannot use .*absent"),
        ({"kyuubi.spnego.keytab": kdc.keytab("alice")}, "No key table entry .*HTTP/localhost"),
        ({"kyuubi.authentication.sasl.qop": "privacy"}, "auth-conf"),
        ({"hadoop.security.auth_to_local": "DEFAULT RULE:[1:$2]"}, "rule 2"),
        ({"foxtail.authentication.kerberos.replay.cache": tmp_path / "no/file"}, "replay.cache"),
    ]:
        with pytest.raises(GatewayError, match=cause):
            start_gateway(with_kerberos | change, env=kdc.env)
