"""The password file, and `foxtail passwd`."""

import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pexpect
import pytest
from thrift.transport.TTransport import TTransportException

from tests.support.credentials import basic, connect, hive_user, password_file, rest_status
from tests.support.gateway import FOXTAIL, GatewayError

FILE = {"foxtail.authentication": "FILE"}


def passwd(home, *arguments, typed=b""):
    command = [FOXTAIL, "passwd", "--home", home, *arguments]
    return subprocess.run(command, input=typed, capture_output=True)


def sha512_crypt(password):
    command = ["openssl", "passwd", "-6", "-stdin"]
    return subprocess.check_output(command, input=password, text=True).strip()


def test_a_running_gateway_follows_passwd(start_gateway, tmp_path):
    home = tmp_path / "home"
    with pytest.raises(GatewayError, match="add a user with `foxtail passwd USER`"):
        start_gateway(FILE, home=home)
    assert passwd(home, "ann", typed=" pässword: 1 \r\nmore\n".encode()).returncode == 0
    gateway = start_gateway(FILE, home=home)
    assert hive_user(gateway, "ann", " pässword: 1 ") == "ann"
    assert rest_status(gateway, basic("ann", " pässword: 1 ")) == 200
    for user, password in [("ann", "pässword: 1"), ("bob", " pässword: 1 ")]:
        with pytest.raises(TTransportException, match="wrong user name or password"):
            connect(gateway, user, password)

    passwd(home, "ann", typed=b"second")
    passwd(home, "bob", typed=b"third")
    assert rest_status(gateway, basic("ann", " pässword: 1 ")) == 401
    assert rest_status(gateway, basic("ann", "second")) == 200
    passwd(home, "ann", "--remove")
    assert rest_status(gateway, basic("ann", "second")) == 401
    assert rest_status(gateway, basic("bob", "third")) == 200


def test_a_bad_edit_shuts_out_only_its_user(start_gateway, tmp_path):
    conf = FILE | password_file(tmp_path, {"ann": "first", "bob": "second"})
    file = tmp_path / "passwords"
    gateway = start_gateway(conf)
    assert rest_status(gateway, basic("bob", "second")) == 200

    file.write_text(f"{file.read_text()}bob:hunter2\ncy:{sha512_crypt('third')}\n")
    tries = [("ann", "first"), ("bob", "second"), ("bob", "hunter2"), ("cy", "third")]
    assert [rest_status(gateway, basic(*each)) for each in tries] == [200, 401, 401, 200]
    assert gateway.log.count("line 3: this is plain text or a weak hash") == 1
    assert "hunter2" not in gateway.log
    with pytest.raises(GatewayError, match="line 3: this is plain text"):
        start_gateway(conf)

    file.unlink()
    assert rest_status(gateway, basic("ann", "first")) == 503


def test_passwd_edits_the_file_that_the_settings_name_and_keeps_the_rest(tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/foxtail.conf").write_text("foxtail.authentication.file.path=link\n")
    file = tmp_path / "team"
    file.write_text("# The team\nbob:plain\n")
    (tmp_path / "conf/link").symlink_to(file)
    users = [f"user{number}" for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda user: passwd(tmp_path, user, typed=b"secret\n"), users))

    assert all(run.returncode == 0 and b"line 2: this is plain text" in run.stderr for run in runs)
    lines = file.read_text().splitlines()
    assert lines[:2] == ["# The team", "bob:plain"]
    assert sorted(line.split(":$y$")[0] for line in lines[2:]) == users
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert sorted(each.name for each in tmp_path.iterdir()) == ["conf", "team"]


@pytest.mark.parametrize(
    ("arguments", "typed", "message"),
    [
        (["ann"], b"", "is empty"),
        (["ann"], b"a\0b\n", "holds a NUL"),
        (["ann"], b"x" * 5000, "longer than 511 bytes"),
        (["ann\nbob"], b"secret\n", "cannot be a user's name"),
        (["ann", "--remove"], b"", "has no user 'ann'"),
    ],
    ids=["empty", "nul", "long", "name", "absent"],
)
def test_passwd_refuses_bad_input(tmp_path, arguments, typed, message):
    done = passwd(tmp_path, *arguments, typed=typed)
    assert done.returncode == 1
    assert message in done.stderr.decode()
    assert not (tmp_path / "conf/passwords").exists()


def test_passwd_asks_twice_on_a_terminal_and_shows_nothing(start_gateway, tmp_path):
    def type_in(*passwords):
        command = ["passwd", "ann", "--home", str(tmp_path / "home")]
        with pexpect.spawn(str(FOXTAIL), command, encoding="utf-8") as terminal:
            terminal.delaybeforesend = None
            shown = ""
            for prompt, password in zip(["password for ann: ", "Again: "], passwords, strict=True):
                terminal.expect_exact(prompt)
                shown += terminal.before
                assert terminal.waitnoecho()
                terminal.sendline(password)
            shown += terminal.read()
        assert "hunter" not in shown
        return shown

    assert "Set the password of ann" in type_in("hunter2", "hunter2")
    assert "The passwords differ" in type_in("hunter3", "hunter4")
    gateway = start_gateway(FILE, home=tmp_path / "home")
    assert rest_status(gateway, basic("ann", "hunter2")) == 200
