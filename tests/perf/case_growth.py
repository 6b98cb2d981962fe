"""Runs commands on a small and a large input of each kind, and sets the ratios of their costs against targets."""

from dataclasses import dataclass
from pathlib import Path

from inputs import generate
from measure import BIN, Cost, Options, median_cost, verdict

# IN stands for the input's folder, and OUT for the start of an output's name.
COLLECTIVES = "collectives IN"
PLAN = "plan IN -o OUT.plan.json"
OVERVIEW = ("summary IN", "advise IN", "path IN", "steps IN", "operators IN", "diff IN IN")


@dataclass
class Growth:
    name: str  # in growth_inputs.py
    sizes: tuple[int, int]
    commands: tuple[str, ...]
    target: float = 12  # the most that the large input may cost, as a multiple of the small one
    judges_time: bool = True


GROWTHS = (
    Growth("rank-names", (400, 4000), (COLLECTIVES, PLAN, *OVERVIEW)),
    Growth("moe", (500, 5000), ("compare IN IN", PLAN, *OVERVIEW)),
    Growth("rows", (1000, 10000), ("compare IN/a.log IN/a.log",)),
    Growth("requests", (100, 1000), OVERVIEW, target=2),
    Growth("ranks", (4000, 16000), (COLLECTIVES, *OVERVIEW), target=4.8),
    Growth("groups", (3000, 30000), (COLLECTIVES, *OVERVIEW)),
    Growth("rules", (500, 5000), ("rules export IN/rules.toml -o OUT.mosaic.json",)),
    Growth("hosts", (1600, 16000), ("runs IN/a.log",)),
    # The format spells out every stack, so the file itself grows with the square of the depth.
    Growth("depth", (300, 3000), ("flame IN --metric cpu-time -o OUT.speedscope.json",), judges_time=False),
)


def input_of(growth: Growth, size: int, options: Options) -> Path:
    folder = options.folder / f"growth-{growth.name}-{size}"
    done = folder.with_name(f"{folder.name}.done")
    if not done.exists():
        generate("growth_inputs.py", growth.name, size, folder)
        done.touch()
    return folder


def cost_of(command: str, folder: Path, options: Options) -> Cost:
    def spelled(word: str) -> str:
        if word.startswith("IN"):
            return word.replace("IN", str(folder), 1)
        return word.replace("OUT", str(options.folder / "growth"), 1)

    return median_cost(options.runs, BIN / "ringfire-cli", *map(spelled, command.split()), keeps_output=False)


def report_growth(growth: Growth, command: str, small: Cost, large: Cost) -> None:
    time_ratio = large.cpu_seconds / small.cpu_seconds
    memory_ratio = large.megabytes / small.megabytes
    met = memory_ratio <= growth.target and (time_ratio <= growth.target or not growth.judges_time)
    costs = "".join(f"{cost.cpu_seconds:7.2f} s{cost.megabytes:6.0f} MB" for cost in (small, large))
    ratios = f"time {time_ratio:5.1f}  memory {memory_ratio:4.1f}"
    target = f"{growth.target}" if growth.judges_time else f"{growth.target} for memory"
    print(f"  {command.split()[0]:<12}{costs}   {ratios}   {verdict(met)} {target}", flush=True)


def run(options: Options) -> None:
    for growth in GROWTHS:
        first = max(2, int(growth.sizes[0] * options.scale))
        sizes = first, first * growth.sizes[1] // growth.sizes[0]
        print(f"{growth.name}, {sizes[0]:,} and {sizes[1]:,}", flush=True)
        folders = [input_of(growth, size, options) for size in sizes]
        for command in growth.commands:
            small, large = (cost_of(command, folder, options) for folder in folders)
            report_growth(growth, command, small, large)
