"""The command line on 256 and 1,024 ranks. `flame` keeps every event, and so shows what folding saves the others."""

from inputs import job
from measure import BIN, Options, run_once


def run(options: Options) -> None:
    for wanted, size in ((256, 1e7), (256, 5e7), (1024, 1e7)):
        made, ranks = job(options, wanted, size)
        print(f"{ranks} ranks of {size / 1e6:.0f} MB, gzipped", flush=True)
        costs = {
            command: run_once(BIN / "ringfire-cli", command, made.path, "--json")
            for command in ("summary", "collectives")
        }
        costs["flame"] = run_once(BIN / "ringfire-cli", "flame", made.path, "-o", options.folder / "ranks.folded")
        made.check(costs["summary"])
        report = costs["collectives"].json()
        if [rank["rank"] for rank in report["ranks"] if rank["lateness_ns"] > 0] != [ranks - 1]:
            raise SystemExit(f"the last rank of {made.path} should be the only one that is late")
        for command, cost in costs.items():
            calls = f"   {sum(report['counts'].values()):,} calls" if command == "collectives" else ""
            print(f"  {command:<14}{cost.seconds:7.2f} s{cost.megabytes:7.0f} MB{calls}", flush=True)
