"""A gzipped trace of 10 GB beside one of 1 GB."""

from inputs import trace
from measure import BIN, Options, median_cost, verdict

MOST_TIMES_LONGER = 12
MOST_MEGABYTES = 4000


def run(options: Options) -> None:
    print("A gzipped trace, from start to classified totals", flush=True)
    costs = []
    for size, runs in ((1e9, options.runs), (1e10, min(options.runs, 3))):
        made = trace(options, size, ".quick.json.gz")
        costs.append(cost := median_cost(runs, BIN / "ringfire-cli", "summary", "--json", made.path))
        made.check(cost)
        print(f"  {size * options.scale / 1e9:4g} GB{cost.seconds:7.2f} s{cost.megabytes:7.0f} MB", flush=True)
    times = costs[1].seconds / costs[0].seconds
    met = times <= MOST_TIMES_LONGER and costs[1].megabytes <= MOST_MEGABYTES
    print(f"  {times:.1f} times as long   {verdict(met)} {MOST_TIMES_LONGER} times and {MOST_MEGABYTES} MB", flush=True)
