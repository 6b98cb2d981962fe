"""What the timing cases share: running a program under a clock, and printing it beside its yardstick."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build/bin"
# The system's Python is built with more optimisation than most others, and so is the harder yardstick.
PYTHON = "/usr/bin/python3" if Path("/usr/bin/python3").exists() else sys.executable


@dataclass
class Options:
    folder: Path  # holds the inputs from one run to the next
    runs: int
    scale: float  # of each input's full size
    hta: Path | None = None  # a Python that has Holistic Trace Analysis
    tracelens: Path | None = None  # one that has TraceLens


@dataclass
class Cost:
    seconds: float
    megabytes: float
    output: str
    cpu_seconds: float  # of all threads, in the kernel too

    def json(self) -> Any:
        return json.loads(self.output)


def run_once(*command: str | Path, keeps_output: bool = True) -> Cost:
    # A child's peak memory starts from that of its parent, so this process must stay small.
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise SystemExit(f"{' '.join(map(str, command))} ended with status {process.returncode}")
        output.seek(0)
        text = output.read() if keeps_output else ""
        return Cost(seconds, usage.ru_maxrss * 1024 / 1e6, text, usage.ru_utime + usage.ru_stime)


def median_cost(runs: int, *command: str | Path, keeps_output: bool = True) -> Cost:
    costs = [run_once(*command, keeps_output=keeps_output) for _ in range(runs)]
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        max(cost.megabytes for cost in costs),
        costs[0].output,
        statistics.median(cost.cpu_seconds for cost in costs),
    )


def verdict(met: bool) -> str:
    return "within" if met else "MISSES"


def report(name: str, cost: Cost, yardstick: Cost, targets: tuple[float, float] | None = None) -> None:
    """The targets are shares of the yardstick's time and memory."""
    ratios = cost.seconds / yardstick.seconds, cost.megabytes / yardstick.megabytes
    line = f"  {name:<26}{cost.seconds:7.2f} s{cost.megabytes:7.0f} MB   time {ratios[0]:.3f}  memory {ratios[1]:.3f}"
    if targets:
        met = ratios[0] <= targets[0] and ratios[1] <= targets[1]
        line += f"   {verdict(met)} {targets[0]} and {targets[1]}"
    print(line, flush=True)
