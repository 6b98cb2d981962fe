"""From start to classified totals on memory snapshots of a million events, beside Python's pickle.load."""

import subprocess
from pathlib import Path

from measure import BIN, PYTHON, ROOT, Options, median_cost, report, run_once

TARGETS = (0.2, 0.4)
SEEDS = {"ddp-hook-snapshot": "native and Python frames", "leak-oom-snapshot": "Python frames"}
YARDSTICK = "import pickle,sys; pickle.load(open(sys.argv[1],'rb'))"


def make_inputs(seed: Path, plain: Path, events: int) -> int:
    """Returns the bytes that the history allocates."""
    done = plain.with_suffix(".total")
    if not done.exists():
        script = Path(__file__).with_name("repeat_snapshot.py")
        total = run_once(PYTHON, script, seed, plain, str(events)).output
        subprocess.run(["gzip", "-kf", plain], check=True)
        done.write_text(total)
    return int(done.read_text())


def run(options: Options) -> None:
    events = max(1, int(1e6 * options.scale))
    for name, frames in SEEDS.items():
        plain = options.folder / f"{name}-{events}.pickle"
        total = make_inputs(ROOT / "tests/data/gpu" / name / "rank0.pickle.gz", plain, events)
        print(f"{name} ({frames}), repeated to {events:,} events, {plain.stat().st_size / 1e6:.0f} MB", flush=True)
        yardstick = median_cost(min(options.runs, 3), PYTHON, "-c", YARDSTICK, plain)
        report("pickle.load", yardstick, yardstick)
        for form, path in {"plain": plain, "gzip": plain.with_suffix(".pickle.gz")}.items():
            cost = median_cost(options.runs, BIN / "ringfire-cli", "memory", "--json", path)
            if cost.json()["allocated_bytes"] != total or cost.json()["problems"]:
                raise SystemExit(f"{path} should allocate {total} bytes, with no problems")
            report(f"ringfire, {form}", cost, yardstick, TARGETS if path == plain else None)
