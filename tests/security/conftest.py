import pytest

from tests.support.credentials import password_file


@pytest.fixture(scope="session")
def with_passwords(tmp_path_factory):
    """Settings under which each of a few users signs in with the password NAME-pw."""
    users = {name: f"{name}-pw" for name in ("ann", "bob", "hue", "root", "boss")}
    return password_file(tmp_path_factory.mktemp("users"), users) | {
        "foxtail.authentication": "FILE",
        "foxtail.server.administrators": "boss",
    }
