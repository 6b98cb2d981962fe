"""Checks that a folder includes only from those above it in the table of docs/architecture.md. Run by ./dev lint."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.*?)[>"]')
QT_HEADER = re.compile(r"Q[A-Za-z]|q[a-z0-9_]+\.h$")
# These run on cluster nodes, which have no Qt.
WITHOUT_QT = ("core/", "app/cli/", "app/bench/")
BENCH_NEEDS = ("core/base/", "core/io/", "core/model/", "core/bench/")


def listed_folders() -> list[str]:
    section = (ROOT / "docs/architecture.md").read_text().split("\n## Folders\n")[1].split("\n## ")[0]
    return [name + "/" for name in re.findall(r"^\| `([a-z_/]+)` \|", section, re.MULTILINE)]


def position(path: str, folders: list[str]) -> int | None:
    return next((index for index, folder in enumerate(folders) if path.startswith(folder)), None)


def fault(source: str, header: str, folders: list[str]) -> str | None:
    if source.startswith(WITHOUT_QT) and (QT_HEADER.match(header) or header.startswith("ui/")):
        return "this folder must build without Qt"
    own, other = position(source, folders), position(header, folders)
    if own is None or other is None:
        return None
    if other > own:
        return f"{folders[other]} is below {folders[own]} in docs/architecture.md"
    if source.startswith("core/bench/") and not header.startswith(BENCH_NEEDS):
        return "the benchmark needs only base, io and model"
    return None


def faults() -> Iterator[str]:
    folders = listed_folders()
    for path in sorted(path for top in ("core", "ui", "app") for path in (ROOT / top).rglob("*")):
        if path.suffix not in (".cpp", ".h", ".cu"):
            continue
        source = path.relative_to(ROOT).as_posix()
        if position(source, folders) is None:
            yield f"{source}: its folder is not listed in docs/architecture.md"
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if not (match := INCLUDE.match(line)):
                continue
            quote, header = match.groups()
            if quote == '"' and (beside := path.parent / header).is_file():
                header = beside.resolve().relative_to(ROOT).as_posix()
            if cause := fault(source, header, folders):
                yield f"{source}:{number}: includes {header}, but {cause}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
