"""From start to classified totals on traces of 1 GB, beside Python's json.load. With --hta, beside that too."""

import tempfile
from pathlib import Path

from inputs import seeds, trace
from measure import BIN, PYTHON, Cost, Options, median_cost, report, run_once

TARGETS = (0.07, 0.07)
FORMS = {"plain": ".json", "gzip": ".json.gz", "on one line": ".line.json"}
HTA = (
    "import sys; from hta.trace_analysis import TraceAnalysis; "
    "print(TraceAnalysis(trace_dir=sys.argv[1]).get_temporal_breakdown(visualize=False))"
)


def time_forms(options: Options, seed: str, size: float, targets: tuple[float, float] | None) -> Cost:
    """Returns the yardstick."""
    made = {form: trace(options, size, ending, seed) for form, ending in FORMS.items()}
    plain = made["plain"].path
    print(f"{seeds()[seed].parent.name}/{seeds()[seed].name}, repeated to {plain.stat().st_size / 1e6:.0f} MB")
    yardstick = run_once(PYTHON, "-c", "import json,sys; json.load(open(sys.argv[1]))", plain)
    report("json.load", yardstick, yardstick)
    for form, each in made.items():
        cost = median_cost(options.runs, BIN / "ringfire-cli", "summary", "--json", each.path)
        each.check(cost)
        report(f"ringfire, {form}", cost, yardstick, targets)
    return yardstick


def run(options: Options) -> None:
    for seed in seeds():
        time_forms(options, seed, 1e9, TARGETS)
    if options.hta:
        # It takes many minutes on 1 GB, and reads only folders.
        yardstick = time_forms(options, next(iter(seeds())), 1e8, None)
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "rank0.json").symlink_to(trace(options, 1e8).path.resolve())
            report("Holistic Trace Analysis", run_once(options.hta, "-c", HTA, folder), yardstick)
