"""Times Ringfire beside its yardsticks. Each case_NAME.py in this folder is a case, and makes its own inputs."""

import argparse
import importlib
import sys
from pathlib import Path

from measure import ROOT, Options


def main() -> None:
    cases = sorted(path.stem.removeprefix("case_") for path in Path(__file__).parent.glob("case_*.py"))
    parser = argparse.ArgumentParser("./dev perf", description=__doc__, epilog="Example: ./dev perf traces --scale 0.1")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(cases)}; all by default")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/perf", help="where to keep the inputs")
    parser.add_argument("--runs", type=int, default=5, help="of Ringfire, for the median (default 5)")
    parser.add_argument("--scale", type=float, default=1, help="the size of the inputs, as a share of the full size")
    parser.add_argument("--hta", type=Path, metavar="PYTHON", help="one with HolisticTraceAnalysis, to time that too")
    parser.add_argument("--tracelens", type=Path, metavar="PYTHON", help="one with TraceLens, to time that too")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(cases):
        parser.error(f"there is no case {', '.join(unknown)}")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    sys.dont_write_bytecode = True
    options = Options(arguments.folder, arguments.runs, arguments.scale, arguments.hta, arguments.tracelens)
    for case in arguments.cases or cases:
        importlib.import_module(f"case_{case}").run(options)


if __name__ == "__main__":
    main()
