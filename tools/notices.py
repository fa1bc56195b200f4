"""The licence notices of the third-party software that a distribution carries.

Run as a program, with a new environment's folder, it keeps the packages' licence texts there:
conda leaves them in its package cache, which its users clean.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# Compiled into the programs, and so not found by following their shared libraries.
HEADER_PACKAGES = {"cli11", "fmt", "libboost-headers", "nlohmann_json", "spdlog"}
KEPT_TEXTS = Path("share/foxtail-licenses")
BUNDLED = re.compile(r"^## (\S+) - (\S+) \((.+)\)$", re.MULTILINE)


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    license: str
    files: frozenset[Path]
    cached_texts: Path


def installed_packages(environment: Path) -> list[Package]:
    records = [json.loads(file.read_bytes()) for file in environment.glob("conda-meta/*.json")]
    return [
        Package(
            name=record["name"],
            version=record["version"],
            license=record.get("license", "unknown"),
            files=frozenset(map(Path, record["files"])),
            cached_texts=Path(record["extracted_package_dir"], "info/licenses"),
        )
        for record in sorted(records, key=lambda record: record["name"])
    ]


def keep_texts(environment: Path) -> None:
    for package in installed_packages(environment):
        if package.cached_texts.is_dir():
            shutil.copytree(package.cached_texts, environment / KEPT_TEXTS / package.name)


def write(
    folder: Path, environment: Path, libraries: Iterable[Path], duckdb: Path, console: Path
) -> None:
    """Fills `folder` with an index and the texts for `libraries`, which are in `environment`.

    `console` is the file in which Vite has gathered the texts of the packages that it bundled.
    """
    folder.mkdir()
    carried = {library.resolve().relative_to(environment) for library in libraries}
    rows = ["| DuckDB, DuckLake and the SQLite and PostgreSQL extensions | | MIT |"]
    if (duckdb / "licenses").is_dir():
        shutil.copytree(duckdb / "licenses", folder / "duckdb")
    for package in installed_packages(environment):
        if package.name in HEADER_PACKAGES or package.files & carried:
            rows.append(f"| {package.name} | {package.version} | {package.license} |")
            if (texts := environment / KEPT_TEXTS / package.name).is_dir():
                shutil.copytree(texts, folder / package.name)
    # GCC's runtime libraries install their texts instead.
    shutil.copytree(environment / "share/licenses", folder / "gcc-runtime")
    shutil.copyfile(console, folder / "console.md")
    bundled = BUNDLED.findall(console.read_text())
    lines = [
        "# Third-party software",
        "",
        "Foxtail is distributed with the software below; the licence texts are in the folders",
        "beside this file. All but DuckDB are conda-forge's builds, whose recipes name the source.",
        "",
        "| Package | Version | Licence |",
        "|---|---|---|",
        *rows,
        "",
        "The web console holds these packages from npm, whose texts are in console.md.",
        "",
        "| Package | Version | Licence |",
        "|---|---|---|",
        *(f"| {name} | {version} | {licence} |" for name, version, licence in bundled),
    ]
    (folder / "README.md").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    keep_texts(Path(sys.argv[1]))
