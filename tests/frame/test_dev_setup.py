"""How `./dev` finds a package manager and creates the environment. The manager is a stand-in."""

import hashlib
import os
import re
import shutil
import signal
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.frame.checkouts import Checkout, finish

# All that set-up may expect of a machine.
UTILITIES = "bash cat chmod curl dirname flock mkdir readlink realpath rm sed sha256sum touch true"

# Called as `env create --prefix DIR --file FILE`. With PAUSE set, it waits half way for a line
# from that FIFO.
MANAGER = """#!/bin/sh
set -e
echo "${0##*/} $1 $2" >>"$CALLS"
mkdir "$4" "$4/bin"
cat "$6" >"$4/spec"
if [ -n "$PAUSE" ]; then echo paused; read -r _ <"$PAUSE"; fi
echo '#!/bin/sh' >"$4/bin/python"
chmod +x "$4/bin/python"
"""


class Machine:
    """An empty cache, no package manager, and a local copy of micromamba's releases."""

    def __init__(self, folder, mirror):
        self.checkout = Checkout(folder / "checkout")
        self.cache = folder / "cache"
        self.bin = folder / "bin"
        self.bin.mkdir()
        for name in UTILITIES.split():
            (self.bin / name).symlink_to(shutil.which(name))
        self.env = {
            "PATH": str(self.bin),
            "CALLS": str(folder / "calls"),
            "DUCKDB_ROOT": str(folder / "duckdb"),
            "FOXTAIL_CACHE": str(self.cache),
            "FOXTAIL_MICROMAMBA_MIRROR": mirror,
        }

        script = self.checkout.root / "tools/setup/conda.sh"
        checksum = hashlib.sha256(MANAGER.encode()).hexdigest()
        script.write_text(re.sub(r"(?<=micromamba_sha256=)\w+", checksum, script.read_text()))
        release = re.search(r"micromamba_release=(\S+)", script.read_text())[1]
        self.release = folder / "releases" / release / "micromamba-linux-64"
        self.release.parent.mkdir(parents=True)
        self.release.write_text(MANAGER)

    def install(self, manager):
        (self.bin / manager).write_text(MANAGER)
        (self.bin / manager).chmod(0o755)

    def set_up(self, **env):
        return self.checkout.start("exec", "true", env=self.env | env, start_new_session=True)

    def calls(self):
        calls = Path(self.env["CALLS"])
        return calls.read_text().splitlines() if calls.exists() else []


@pytest.fixture
def machine(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "releases")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield Machine(tmp_path, f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()
            thread.join()


@pytest.fixture
def pause(tmp_path):
    os.mkfifo(tmp_path / "pause")
    return tmp_path / "pause"


def await_line(process, text):
    assert any(text in line for line in process.stdout), f"never printed {text!r}"


def test_fetches_micromamba_once_when_there_is_no_manager(machine):
    finish(machine.set_up(), success=True)
    assert machine.calls() == ["micromamba env create"]

    machine.release.unlink()
    machine.checkout.write("environment.yml", "name: edited")
    finish(machine.set_up(), success=True)
    assert machine.calls() == ["micromamba env create"] * 2


def test_never_runs_a_download_with_the_wrong_checksum(machine):
    machine.release.write_text(MANAGER + "# altered\n")
    for _ in range(2):
        assert "micromamba has the wrong checksum" in finish(machine.set_up(), success=False)
    assert machine.calls() == []

    machine.release.write_text(MANAGER)
    finish(machine.set_up(), success=True)


def test_names_the_address_that_failed(machine):
    machine.release.unlink()
    assert "could not fetch http://127.0.0.1" in finish(machine.set_up(), success=False)


def test_says_what_to_install_when_it_cannot_download(machine):
    (machine.bin / "curl").unlink()
    assert "install micromamba, mamba or conda" in finish(machine.set_up(), success=False)


@pytest.mark.parametrize("managers", ["micromamba mamba conda", "mamba conda", "conda"])
def test_uses_the_best_manager_on_path_once(machine, managers):
    machine.release.unlink()
    for manager in managers.split():
        machine.install(manager)
    finish(machine.set_up(), success=True)
    assert finish(machine.set_up(), success=True) == ""
    assert machine.calls() == [f"{managers.split()[0]} env create"]


def test_conda_is_given_no_channel_named_nodefaults(machine):
    machine.install("conda")
    finish(machine.set_up(), success=True)
    [spec] = machine.cache.glob("env-*/spec")
    assert "channels:\n  - conda-forge\ndependencies:" in spec.read_text()


def test_concurrent_commands_create_one_environment(machine, pause):
    first = machine.set_up(PAUSE=str(pause))
    await_line(first, "paused")
    second = machine.set_up()
    await_line(second, "waiting for another process")
    pause.write_text("\n")
    finish(first, success=True)
    finish(second, success=True)
    assert len(machine.calls()) == 1


def test_starts_afresh_after_an_interrupted_set_up(machine, pause):
    first = machine.set_up(PAUSE=str(pause))
    await_line(first, "paused")
    os.killpg(first.pid, signal.SIGKILL)
    finish(first, success=False)

    finish(machine.set_up(), success=True)
    assert len(machine.calls()) == 2


def test_a_failing_manager_is_tried_again(machine):
    machine.install("conda")
    (machine.bin / "conda").write_text(MANAGER + "exit 1\n")
    finish(machine.set_up(), success=False)
    machine.install("conda")
    finish(machine.set_up(), success=True)
    assert len(machine.calls()) == 2
