"""Runs the tools of web/package.json, and installs them first if the lock file has changed.

As a program, it takes a tool's name and its arguments.
"""

import fcntl
import hashlib
import subprocess
import sys
from pathlib import Path

from tools import ROOT

FOLDER = ROOT / "web"
STAMP = FOLDER / "node_modules/.installed"


def install() -> bool:
    with (FOLDER / "package-lock.json").open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Several `./dev` commands may run at once.
        key = hashlib.sha256(lock.read()).hexdigest()
        if STAMP.exists() and STAMP.read_text() == key:
            return True
        print("dev: installing the console's packages", file=sys.stderr)
        command = ["npm", "ci", "--include=dev", "--prefer-offline", "--loglevel=error"]
        if subprocess.run(command, cwd=FOLDER, stdout=sys.stderr).returncode != 0:
            return False
        STAMP.write_text(key)
        return True


def run(tool: str, *args: str | Path) -> bool:
    """Runs it in web/, and tells whether it passed."""
    program = FOLDER / "node_modules/.bin" / tool
    return install() and subprocess.run([program, *args], cwd=FOLDER).returncode == 0


if __name__ == "__main__":
    sys.exit(0 if run(*sys.argv[1:]) else 1)
