"""Run the checks that need a GPU, with a Python that has PyTorch for CUDA.

Each command has a time limit and a log of its own in OUT. One that fails does not stop the others.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from predictions import KINDS

HERE = Path(__file__).resolve().parent
DATA = HERE.parent / "data/gpu"
SWEEP = ["-b", "8K", "-e", "1G", "-f", "4", "-n", "20", "-w", "5"]
COLLECTIVES = ["all_reduce", "all_gather", "reduce_scatter", "alltoall"]

Commands = Iterator[tuple[str, int, list[str | Path]]]  # a name, a limit in seconds, and the words


def nccl_of_pytorch() -> Path:
    return Path(importlib.util.find_spec("nvidia.nccl").submodule_search_locations[0])


def count_gpus() -> int:
    import torch

    return torch.cuda.device_count()


def bench(args: argparse.Namespace) -> Commands:
    yield "probe", 60, [args.bin / "ringfire-bench", "--probe"]
    yield "gpu-test", 300, [args.bin / "bench_tests", "gpu_test"]
    yield "overhead", 240, [args.bin / "ringfire-bench", "--overhead", "-o", "overhead.json"]


def replay(args: argparse.Namespace) -> Commands:
    """The job has two ranks. With one GPU the window runs one rank, and the command line can share the GPU."""
    job = DATA / "fsdp2"
    yield "plan", 60, [args.bin / "ringfire-cli", "plan", job, "-o", "plan.json"]
    ways = {"replay": []} if count_gpus() > 1 else {"replay-alone": ["--ranks", "1"], "replay-shared": ["--share-gpus"]}
    for name, flags in ways.items():
        plan = ["--plan", "plan.json", "--device", "cuda", *flags]
        yield name, 120, [args.bin / "ringfire-bench", *plan, "-o", f"{name}.json"]
        yield f"{name}-compared", 60, [args.bin / "ringfire-cli", "compare", job, f"{name}.json"]


def predictions(args: argparse.Namespace) -> Commands:
    for model in args.models.split(","):
        for fault in KINDS:
            yield f"{model}-{fault}", 120, [sys.executable, HERE / "faults.py", f"faults/{model}/{fault}", model, fault]
    yield "predictions", 120, [sys.executable, HERE / "predictions.py", args.bin / "ringfire-cli", "faults"]


def recording(folder: str, *jobs: str) -> tuple[str, int, list[str | Path]]:
    return folder, 180 * len(jobs), [sys.executable, DATA / "record.py", folder, *jobs]


def waits(args: argparse.Namespace) -> Commands:
    yield recording("waits", "streams", "fsdp2-sync-events")


def example(args: argparse.Namespace) -> Commands:
    yield recording("example", "fsdp2-full")


def graphs(args: argparse.Namespace) -> Commands:
    yield recording("graphs", "cuda-graph", "compiled-shapes", "compiled-counts")


def nccl_tests(args: argparse.Namespace) -> Commands:
    if not args.nccl_tests:
        print("nccl-tests: left out, since --nccl-tests names no folder of its programs")
        return
    gpus = str(count_gpus())
    for kind in COLLECTIVES:
        for mode, replays in (("eager", "0"), ("graph", "10")):
            name, flags = f"{kind}-{mode}", [*SWEEP, "-G", replays]
            ours = ["--device", "cuda", "--op", kind, *flags]
            yield f"{name}-theirs", 120, [args.nccl_tests / f"{kind}_perf", *flags, "-t", gpus]
            yield f"{name}-ours", 120, [args.bin / "ringfire-bench", *ours, "-o", f"{name}.json"]
            yield f"{name}-compared", 60, [args.bin / "ringfire-cli", "compare", f"{name}-theirs.log", f"{name}.json"]


CHECKS = {
    check.__name__.replace("_", "-"): check
    for check in (bench, replay, predictions, waits, example, graphs, nccl_tests)
}


def run(name: str, limit: int, command: list[str | Path], out: Path) -> bool:
    start = time.monotonic()
    with (out / f"{name}.log").open("w") as log:
        words = ["timeout", "--kill-after=10", str(limit), *command]
        status = subprocess.run(words, cwd=out, stdout=log, stderr=subprocess.STDOUT, check=False).returncode
    outcome = "done" if status == 0 else f"FAILED with status {status}"
    print(f"{name}: {outcome} after {time.monotonic() - start:.0f} s", flush=True)
    return status == 0


def absolute(path: str) -> Path:
    return Path(path).resolve()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=absolute, help="the folder of ringfire-cli, ringfire-bench and bench_tests")
    parser.add_argument("out", type=absolute, help="the folder for logs and recordings")
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS), help="the checks to run")
    parser.add_argument("--models", default="wide,deep", help="those of faults.py in which to plant faults")
    parser.add_argument("--nccl-tests", type=absolute, metavar="FOLDER", help="holds all_reduce_perf and its kin")
    args = parser.parse_args()
    if count_gpus() == 0:
        parser.error("this Python's PyTorch finds no GPU")
    # All programs then use the same NCCL.
    libraries = [str(nccl_of_pytorch() / "lib"), os.environ.get("LD_LIBRARY_PATH")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, libraries))
    args.out.mkdir(parents=True, exist_ok=True)
    results = [run(*command, args.out) for check in args.only for command in CHECKS[check](args)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
