"""The window: from start to a painted flame graph, the Overview of 10 GB, and stalls with 256 ranks of 50 MB."""

import os

from inputs import job, trace
from measure import BIN, Options, median_cost, run_once, verdict

FIRST_PAINT_S = 1
STALL_MS = 100


def run(options: Options) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    print(f"From start to a painted flame graph, {100 * options.scale:.0f} MB", flush=True)
    for form, ending in {"plain": ".json", "gzip": ".json.gz"}.items():
        cost = median_cost(options.runs, BIN / "ringfire_perf", "first-paint", trace(options, 1e8, ending).path)
        met = cost.seconds <= FIRST_PAINT_S
        print(f"  {form:<8}{cost.seconds:5.2f} s{cost.megabytes:7.0f} MB   {verdict(met)} {FIRST_PAINT_S} s")

    cost = run_once(BIN / "ringfire_perf", "overview", trace(options, 1e10, ".quick.json.gz").path)
    first, whole = (int(line) / 1000 for line in cost.output.split())
    subject = f"The Overview of {10 * options.scale:g} GB"
    print(f"{subject}: headline in {first:.1f} s, whole in {whole:.1f} s, {cost.megabytes:.0f} MB", flush=True)

    made, ranks = job(options, 256, 5e7)
    cost = run_once(BIN / "ringfire_perf", "stalls", made.path)
    print(f"{ranks} ranks of 50 MB in the window, {cost.megabytes:.0f} MB at the peak")
    for line in cost.output.splitlines():
        name, stall, done = line.split("\t")
        met = float(stall) <= STALL_MS
        print(f"  {name:<36}done in {done:>6} ms  longest stall {stall:>4} ms   {verdict(met)} {STALL_MS} ms")
