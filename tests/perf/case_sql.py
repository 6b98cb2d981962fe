"""Queries over 4 million slices. Each one's time is that of the command, less that of one that only loads."""

from pathlib import Path

from inputs import seeds, trace
from measure import BIN, Cost, Options, median_cost, run_once, verdict

SLICES = 4_000_000
MOST_SECONDS = 2
COUNT = "SELECT count(*) FROM slice"
GROUPING = "SELECT name, count(*), sum(dur) FROM slice GROUP BY name ORDER BY 3 DESC"
OTHERS = {
    "by rank, step and name": "SELECT rank, step, name, sum(self_dur) FROM slice GROUP BY 1, 2, 3",
    "each slice to its parent": "SELECT count(*) FROM slice c JOIN slice p ON p.id = c.parent_id",
    "kernels by grid": "SELECT EXTRACT_ARG(id, 'args.grid'), sum(dur) FROM slice WHERE category = 'kernel' GROUP BY 1",
    "an argument from the file": "SELECT max(EXTRACT_ARG(id, 'args.correlation')) FROM slice WHERE category = 'kernel'",
}
GPU_TIME = (
    "SELECT sum(total) FROM (SELECT sum(dur) AS total FROM slice "
    "WHERE category IN ('kernel', 'gpu_memcpy', 'gpu_memset') GROUP BY name)"
)


def command(query: str, path: Path) -> tuple[str | Path, ...]:
    return BIN / "ringfire-cli", "sql", "--json", query, path


def only_value(cost: Cost) -> int:
    return int(cost.json()["rows"][0][0])


def run(options: Options) -> None:
    seed = next(iter(seeds()))
    sample = trace(Options(options.folder, 1, 1), 2e7, seed=seed).path
    bytes_for_each = sample.stat().st_size / only_value(run_once(*command(COUNT, sample)))
    made = trace(options, round(SLICES * bytes_for_each * 1.03, -7), seed=seed)
    slices = only_value(run_once(*command(COUNT, made.path)))
    if only_value(run_once(*command(GPU_TIME, made.path))) != made.gpu_time:
        raise SystemExit(f"the slices of {made.path} do not add up to {made.gpu_time} ns of GPU time")
    print(f"SQL over {slices:,} slices, from {made.path.stat().st_size / 1e6:.0f} MB")

    loading = median_cost(options.runs, *command("SELECT 1", made.path))
    print(f"  {'loading':<26}{loading.seconds:7.2f} s{loading.megabytes:7.0f} MB", flush=True)
    for name, query in {"by name": GROUPING, **OTHERS}.items():
        cost = median_cost(options.runs, *command(query, made.path))
        seconds = cost.seconds - loading.seconds
        line = f"  {name:<26}{seconds:+7.2f} s{cost.megabytes:7.0f} MB"
        if query == GROUPING:
            if sum(row[1] for row in cost.json()["rows"]) != slices:
                raise SystemExit(f"the groups of {made.path} do not hold {slices} slices")
            line += f"   {verdict(seconds < MOST_SECONDS)} {MOST_SECONDS} s"
        print(line, flush=True)
