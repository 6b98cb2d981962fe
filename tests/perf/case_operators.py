"""The table of operators on a trace of 1 GB, beside json.load. With --tracelens, on one of 100 MB beside that too."""

import tempfile
from pathlib import Path

from inputs import seeds, trace
from measure import BIN, PYTHON, Cost, Options, median_cost, report, run_once, verdict

TARGETS = (0.06, 0.06)
TIMES_FASTER = 50
TRACELENS = "TraceLens.Reporting.generate_perf_report_pytorch"


def time_operators(options: Options, size: float, targets: tuple[float, float] | None) -> tuple[Path, Cost, Cost]:
    """Returns the trace, Ringfire's cost and the yardstick."""
    seed = list(seeds())[-1]  # the one with shapes
    made = trace(options, size, seed=seed)
    print(f"{seeds()[seed].parent.name}/{seeds()[seed].name}, repeated to {made.path.stat().st_size / 1e6:.0f} MB")
    yardstick = run_once(PYTHON, "-c", "import json,sys; json.load(open(sys.argv[1]))", made.path)
    report("json.load", yardstick, yardstick)
    cost = median_cost(options.runs, BIN / "ringfire-cli", "operators", "--json", made.path)
    rows = cost.json()["operators"]
    if sum(row["gpu_ns"] for row in rows) != made.gpu_time or not any(row["flops"] for row in rows):
        raise SystemExit(f"the operators of {made.path} lack FLOPs, or do not add up to {made.gpu_time} ns")
    report("ringfire", cost, yardstick, targets)
    return made.path, cost, yardstick


def run(options: Options) -> None:
    time_operators(options, 1e9, TARGETS)
    if not options.tracelens:
        return
    path, cost, yardstick = time_operators(options, 1e8, None)
    with tempfile.TemporaryDirectory() as folder:
        peer = run_once(options.tracelens, "-m", TRACELENS, "--profile_json_path", path, "--output_csvs_dir", folder)
    report("TraceLens", peer, yardstick)
    ratio = peer.seconds / cost.seconds
    print(f"  ringfire is {ratio:.0f} times as fast   {verdict(ratio >= TIMES_FASTER)} {TIMES_FASTER}")
