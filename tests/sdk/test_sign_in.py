"""Passwords, tokens and TLS."""

import pytest

from tests.sdk.drivers import RequestError
from tests.support.certificates import Authority
from tests.support.credentials import Issuer, password_file
from tests.support.gateway import Gateway


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    return Issuer(tmp_path_factory.mktemp("issuer"))


@pytest.fixture(scope="module")
def url(tmp_path_factory, authority, issuer):
    conf = password_file(tmp_path_factory.mktemp("passwords"), {"alice": "pässword"})
    conf |= authority.settings() | issuer.settings() | {"foxtail.authentication": "FILE,JWT"}
    with Gateway(tmp_path_factory.mktemp("home"), conf=conf) as gateway:
        yield f"https://{gateway.endpoints['rest']}"


def who(sdk):
    sdk.open_session()
    ((user,),) = sdk.query("SELECT current_user()")
    sdk.close_operation()
    sdk.close_session()
    return user


def test_a_password_or_a_token_signs_in(sdk, url, authority, issuer):
    sdk.connect(url, password="pässword", ca_file=authority.file)
    assert who(sdk) == "alice"
    sdk.connect(url, user=None, token=issuer.token("bob") + "\n", ca_file=authority.file)
    assert who(sdk) == "bob"


def test_a_token_may_be_renewed_and_a_refusal_is_not_retried(sdk, url, authority, issuer, tmp_path):
    file = tmp_path / "token"
    file.write_text(issuer.expired("bob"))
    sdk.connect(url, user=None, token_file=file, ca_file=authority.file, skip_pauses=True)
    with pytest.raises(RequestError, match="validating the login") as refused:
        sdk.list_batches()
    assert (refused.value.status, sdk.pauses()) == (401, [])
    file.write_text(issuer.token("bob"))
    assert sdk.list_batches() == []


def test_only_the_given_authority_is_trusted(sdk, url, tmp_path):
    sdk.connect(url, password="pässword", ca_file=Authority(tmp_path).file, rounds=1)
    with pytest.raises(RequestError, match=r"(?i)certif"):
        sdk.list_batches()


def test_bad_options_are_refused_without_quoting_a_token(sdk, url, tmp_path):
    (tmp_path / "empty").touch()
    for options, cause in [
        ({"token": "secret\r\nHost: other"}, "one word"),
        ({"ca_file": tmp_path / "absent"}, "Cannot read certificates"),
        ({"ca_file": tmp_path / "empty"}, "Cannot read certificates"),
    ]:
        with pytest.raises(ValueError, match=cause) as refused:
            sdk.connect(url, user=None, **options)
        assert "secret" not in str(refused.value)
