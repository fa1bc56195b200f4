import pytest

from tests.security.sql_client import LENIENT
from tests.support.credentials import password_file
from tests.support.kdc import Kdc


@pytest.fixture(scope="module")
def kdc(tmp_path_factory):
    with Kdc(tmp_path_factory.mktemp("kdc")) as kdc:
        yield kdc


@pytest.fixture(scope="module")
def with_kerberos(kdc):
    return kdc.settings() | LENIENT | {"kyuubi.authentication": "KERBEROS"}


@pytest.fixture(scope="session")
def with_passwords(tmp_path_factory):
    """Settings under which each of a few users signs in with the password NAME-pw."""
    users = {name: f"{name}-pw" for name in ("ann", "bob", "hue", "root", "boss")}
    return password_file(tmp_path_factory.mktemp("users"), users) | {
        "foxtail.authentication": "FILE",
        "foxtail.server.administrators": "boss",
    }
