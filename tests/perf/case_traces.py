"""From start to classified totals on traces of 1 GB, beside Python's json.load."""

import os
import subprocess
from pathlib import Path

from measure import BIN, PYTHON, ROOT, Options, median_cost, report, run_once

TARGETS = (0.11, 0.11)


def seeds() -> dict[str, Path]:
    """The public traces on which the peers were measured, where the corpus is at hand; or else our own."""
    public = Path(os.environ.get("RINGFIRE_CORPUS", ROOT.parent / "shared/corpus")) / "public/kineto"
    if public.is_dir():
        return {"a100": public / "ddp_a100_collective_args.json.gz", "mi300": public / "ddp_mi300_rccl_stacks.json.gz"}
    return {name: ROOT / "tests/data/gpu" / name / "rank0.json.gz" for name in ("fsdp2", "ddp-hook")}


def make_inputs(seed: Path, plain: Path, size: int) -> int:
    """Returns the GPU time that the trace holds."""
    done = plain.with_suffix(".total")
    if not done.exists():
        total = run_once(PYTHON, Path(__file__).with_name("repeat_trace.py"), seed, plain, str(size)).output
        subprocess.run(["gzip", "-kf", plain], check=True)
        with plain.open() as source, plain.with_suffix(".line.json").open("w") as line:
            subprocess.run(["tr", "-d", "\n"], stdin=source, stdout=line, check=True)
        done.write_text(total)
    return int(done.read_text())


def run(options: Options) -> None:
    size = int(1e9 * options.scale)
    for name, seed in seeds().items():
        plain = options.folder / f"{name}-{size}.json"
        total = make_inputs(seed, plain, size)
        print(f"{seed.parent.name}/{seed.name}, repeated to {plain.stat().st_size / 1e6:.0f} MB", flush=True)
        yardstick = run_once(PYTHON, "-c", "import json,sys; json.load(open(sys.argv[1]))", plain)
        report("json.load", yardstick, yardstick)
        for form, ending in {"plain": ".json", "gzip": ".json.gz", "on one line": ".line.json"}.items():
            cost = median_cost(options.runs, BIN / "ringfire-cli", "summary", "--json", plain.with_suffix(ending))
            if cost.json()["total"] != total:
                raise SystemExit(f"the GPU time is {cost.json()['total']} ns, and should be {total}")
            report(f"ringfire, {form}", cost, yardstick, TARGETS)
