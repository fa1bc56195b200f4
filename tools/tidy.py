"""Runs clang-tidy, and remembers what passed.

A pass is recorded in the cache under a checksum of all that decided it: the checks, the compile
command, the source and the project's headers that it includes. Other headers, and clang-tidy
itself, are covered by the command, which names their folders in the cache by checksum. The
checkout's own path is left out, so checkouts share their passes. Failures are never recorded.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tools import ROOT

BUILD = ROOT / "build" / "release"
INCLUDE_ROOTS = [ROOT / "src", BUILD / "generated"]
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
CLANG_TIDY = ["clang-tidy", "--quiet", "--extra-arg=-fno-caret-diagnostics", "-p", str(BUILD)]


@dataclass(frozen=True)
class Unit:
    """A translation unit. `files` holds the source and the project's headers that it includes."""

    source: Path
    command: str
    files: frozenset[Path]

    def key(self) -> str:
        configs = [folder / ".clang-tidy" for folder in self.source.parents]
        configs = [file for file in configs if file.is_relative_to(ROOT) and file.exists()]
        parts = [*CLANG_TIDY, self.command]
        for file in sorted([*self.files, *configs]):
            parts += [str(file), hashlib.sha256(file.read_bytes()).hexdigest()]
        return hashlib.sha256("\0".join(parts).replace(f"{ROOT}/", "").encode()).hexdigest()


def included_files(source: Path) -> frozenset[Path]:
    """Follows every #include, whatever #if surrounds it: too many is harmless."""
    found, pending = {source}, [source]
    while pending:
        file = pending.pop()
        for name in INCLUDE.findall(file.read_bytes()):
            for folder in [file.parent, *INCLUDE_ROOTS]:
                header = (folder / os.fsdecode(name)).resolve()
                if header not in found and header.is_file():
                    found.add(header)
                    pending.append(header)
    return frozenset(found)


def all_units() -> list[Unit]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in entries}
    return [
        Unit(source, command, included_files(source))
        for source, command in sorted(commands.items())
        if not source.is_relative_to(BUILD)
    ]


def check_unit(unit: Unit) -> bool:
    key = unit.key()
    record = Path(os.environ["FOXTAIL_CACHE"], "clang-tidy", key[:2], key)
    if record.exists():
        return True
    result = subprocess.run(
        [*CLANG_TIDY, unit.source], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    report = result.stdout.decode(errors="replace")
    print(f"clang-tidy {unit.source.relative_to(ROOT)}\n{report}", end="", flush=True)
    if result.returncode == 0 and unit.key() == key:  # Not if it was edited meanwhile.
        record.parent.mkdir(parents=True, exist_ok=True)
        record.touch()
    return result.returncode == 0


def check(files: list[Path]) -> bool:
    """Checks each source, and each header through one of the sources that include it."""
    units = all_units()
    chosen = {unit for unit in units if unit.source.relative_to(ROOT) in files}
    all_built = True
    for file in files:
        if any(ROOT / file in unit.files for unit in chosen):
            continue
        if users := [unit for unit in units if ROOT / file in unit.files]:
            chosen.add(min(users, key=lambda unit: len(unit.files)))
        else:
            print(f"{file}: no CMake target compiles or includes this file", file=sys.stderr)
            all_built = False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passes = list(pool.map(check_unit, sorted(chosen, key=lambda unit: unit.source)))
    return all_built and all(passes)
