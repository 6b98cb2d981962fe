"""From start to ranked advice on traces of 1 GB, beside Python's json.load."""

from inputs import seeds, trace
from measure import BIN, PYTHON, Options, median_cost, report, run_once

TARGETS = (0.12, 0.12)


def run(options: Options) -> None:
    for seed in seeds():
        path = trace(options, 1e9, seed=seed).path
        print(f"{seeds()[seed].name}, repeated to {path.stat().st_size / 1e6:.0f} MB")
        yardstick = run_once(PYTHON, "-c", "import json,sys; json.load(open(sys.argv[1]))", path)
        report("json.load", yardstick, yardstick)
        report("advise", median_cost(options.runs, BIN / "ringfire-cli", "advise", "--json", path), yardstick, TARGETS)
