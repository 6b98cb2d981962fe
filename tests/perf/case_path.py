"""The critical path of a 1 GB trace and of many ranks, and a what-if slider. With --hta, beside HTA's critical path."""

import os
import statistics
import tempfile
from pathlib import Path

from inputs import job, seeds, trace
from measure import BIN, Options, median_cost, report, run_once, verdict

TIMES_LOADING = (2.0, 2.0)
SLIDER_TARGET_MS = 100
RANKS_TARGET_MB = 4000
# It gives the path of one step of one rank.
HTA = (
    "import sys; from hta.trace_analysis import TraceAnalysis; "
    "analysis = TraceAnalysis(trace_dir=sys.argv[1]); "
    "graph, done = analysis.critical_path_analysis(rank=0, annotation='ProfilerStep', instance_id=1); "
    "print(graph.summary())"
)


def time_one_trace(options: Options) -> None:
    for seed in seeds():
        path = trace(options, 1e9, seed=seed).path
        print(f"{seeds()[seed].name}, repeated to {path.stat().st_size / 1e6:.0f} MB")
        loading = median_cost(options.runs, BIN / "ringfire-cli", "summary", "--json", path)
        report("summary", loading, loading)
        for name, flags in {"path": (), "path --scale": ("--scale", "^aten::=0.5")}.items():
            cost = median_cost(options.runs, BIN / "ringfire-cli", "path", "--json", path, *flags)
            report(name, cost, loading, TIMES_LOADING)


def time_slider(options: Options) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    made, ranks = job(options, 8, 5e7)
    print(f"A slider's move to the repaint, {ranks} ranks of 50 MB")
    for line in run_once(BIN / "ringfire_perf", "slider", made.path).output.splitlines():
        name, *times = line.split("\t")
        median, worst = statistics.median(map(float, times)), max(map(float, times))
        met = verdict(median <= SLIDER_TARGET_MS)
        print(f"  {name:<26}median {median:5.0f} ms  worst {worst:5.0f} ms   {met} {SLIDER_TARGET_MS} ms", flush=True)


def time_many_ranks(options: Options) -> None:
    made, ranks = job(options, 256, 5e7)
    cost = run_once(BIN / "ringfire-cli", "path", "--json", made.path)
    met = verdict(cost.megabytes <= RANKS_TARGET_MB)
    print(f"{ranks} ranks of 50 MB: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB   {met} {RANKS_TARGET_MB} MB")


def time_hta(options: Options, python: Path) -> None:
    path = trace(options, 1e8).path
    print(f"Beside Holistic Trace Analysis, on {path.stat().st_size / 1e6:.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "rank0.json").symlink_to(path.resolve())
        peer = run_once(python, "-c", HTA, folder)
    report("Holistic Trace Analysis", peer, peer)
    report("ringfire", median_cost(options.runs, BIN / "ringfire-cli", "path", "--json", path), peer)


def run(options: Options) -> None:
    time_one_trace(options)
    time_slider(options)
    time_many_ranks(options)
    if options.hta:
        time_hta(options, options.hta)
