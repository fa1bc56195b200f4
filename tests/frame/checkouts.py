"""Scratch checkouts that hold the project's frame and none of its product."""

import shutil
import subprocess

from tools import ROOT

FRAME = [
    *("dev", "tools", "cmake", "environment.yml", "CMakePresets.json"),
    *("pyproject.toml", ".clang-format", ".clang-tidy"),
]
PROJECT = """
cmake_minimum_required(VERSION 3.30)
project(scratch LANGUAGES CXX)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Options)
include(Dependencies)
include(Targets)
enable_testing()
"""


class Checkout:
    def __init__(self, root, targets=""):
        self.root = root
        root.mkdir()
        for name in FRAME:
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, root / name)
        self.write("CMakeLists.txt", PROJECT + targets)

    def write(self, name, text):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def start(self, *args, **options):
        """Starts `./dev ARGS`, with stderr merged into stdout."""
        options = {"cwd": self.root, "stderr": subprocess.STDOUT, **options}
        return subprocess.Popen(
            [self.root / "dev", *args], stdout=subprocess.PIPE, text=True, **options
        )

    def succeed(self, *args, **options):
        return finish(self.start(*args, **options), success=True)

    def fail(self, *args, **options):
        return finish(self.start(*args, **options), success=False)


def finish(process, success):
    """Waits for the process to end as expected, and returns its output."""
    output, _ = process.communicate()
    assert (process.returncode == 0) == success, output
    return output
