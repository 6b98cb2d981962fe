"""Packs: their size and how fast they open, and a job of thousands of ranks that is packed under srun."""

import os
import shutil
import subprocess

from inputs import copies_of, generate, made_once, seeds, trace
from measure import BIN, ROOT, Options, median_cost, run_once, verdict

CLI = BIN / "ringfire-cli"


def one_trace(options: Options, seed: str) -> None:
    made = trace(options, 1e9, ".json.gz", seed)
    pack = options.folder / "one.ringfire"
    packing = run_once(CLI, "pack", made.path, "-o", pack)
    share = pack.stat().st_size / made.path.stat().st_size
    print(f"{made.path.name}: packed in {packing.seconds:.2f} s and {packing.megabytes:.0f} MB")
    print(f"  {pack.stat().st_size / 1e6:.2f} MB, {share:.3f} of the gzip   {verdict(share <= 0.5)} 0.5")
    # `summary` needs only the digest, and `flame` reads every event.
    for command in (["summary", "--json"], ["flame", "-o", "-"]):
        before, after = (median_cost(options.runs, CLI, *command, path) for path in (made.path, pack))
        if command[0] == "summary":
            made.check(after)
        times = before.seconds / after.seconds
        line = f"  {command[0]:<10}{before.seconds:6.2f} s, packed {after.seconds:.3f} s, {times:.1f} times faster"
        print(f"{line}   {verdict(times >= 5)} 5", flush=True)


def real_traces(options: Options) -> None:
    """Repeats flatter a pack, which finds them where gzip cannot."""
    pack = options.folder / "one.ringfire"
    for path in sorted(next(iter(seeds().values())).parent.glob("*.json.gz")):
        run_once(CLI, "pack", path, "-o", pack)
        size = path.stat().st_size
        print(f"{path.name:<40}{size / 1e6:6.2f} MB, packed {pack.stat().st_size / size:.2f} of that")


def many_ranks(options: Options) -> None:
    # The public seeds are larger. This one has Python stacks, which make its digest large.
    path = options.folder / "ddp-hook.json"
    one = made_once(path, lambda: generate("repeat_trace.py", ROOT / "tests/data/gpu/ddp-hook/rank0.json.gz", path, 1))
    made, ranks = copies_of(options, 4096, one)
    parts = options.folder / "parts"
    shutil.rmtree(parts, ignore_errors=True)
    cluster = [ROOT / "tests/support/with-cluster", "--only", "slurm"]
    if subprocess.run([*cluster, "true"], check=False).returncode != 0:
        return
    packing = run_once(*cluster, "srun", "--nodes", "4", "--ntasks", "16", CLI, "pack", made.path, "-o", parts)
    size = sum(part.stat().st_size for part in parts.iterdir())
    subject = f"{ranks} ranks of {path.stat().st_size / 1e6:.1f} MB"
    print(f"{subject}: packed by 16 tasks in {packing.seconds:.1f} s, into {size / 1e6:.0f} MB")
    for command in ("summary", "collectives"):
        cost = run_once(CLI, command, parts, "--json")
        if command == "summary":
            made.check(cost)
        print(f"  {command:<14}{cost.seconds:7.2f} s{cost.megabytes:7.0f} MB", flush=True)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    cost = run_once(BIN / "ringfire_perf", "overview", parts)
    first, whole = (int(line) / 1000 for line in cost.output.split())
    met = verdict(whole <= 10 and cost.megabytes <= 2000)
    print(f"  Overview      {first:7.2f} s, whole {whole:.2f} s{cost.megabytes:7.0f} MB   {met} 10 s and 2 GB")


def run(options: Options) -> None:
    for seed in seeds():
        one_trace(options, seed)
    real_traces(options)
    many_ranks(options)
