"""Reading logs of 1 GB: one of NCCL's calls, one of a training loop's output, and one of nccl-tests."""

from collections.abc import Iterator
from pathlib import Path

from measure import BIN, Options, median_cost, verdict

MOST_SECONDS = 5
MOST_MEGABYTES = 200
RANKS = 64


def header(rank: int) -> str:
    return f"{rank}: node{rank // 8}:{4000 + rank}:{5000 + rank} [{rank % 8}] NCCL INFO"


def start() -> str:
    return "".join(
        f"{header(rank)} ncclCommInitRank comm 0x5610a000 rank {rank} nranks {RANKS} cudaDev {rank % 8} "
        f"nvmlDev {rank % 8} busId 17000 commId 0x3c9a51e07b2d4f68 - Init COMPLETE\n"
        for rank in range(RANKS)
    )


def calls() -> Iterator[str]:
    for call in range(100):
        for rank in range(RANKS):
            yield (
                f"{header(rank)} AllReduce: opCount {call:x} sendbuff 0x7f1000000000 recvbuff 0x7f2000000000 "
                f"count {1024 * (call + 1)} datatype 9 op 0 root 0 comm 0x5610a000 [nranks={RANKS}] stream 0x5620e000\n"
            )


def training() -> Iterator[str]:
    for step in range(10_000):
        yield f"[rank{step % RANKS}]: 2026-03-05 10:20:07,123 - INFO - step {step} loss 2.5103 lr 3e-4 MFU 41.2%\n"


def write_log(path: Path, block: str, size: int, ending: str) -> None:
    if path.exists():
        return
    with path.open("w") as log:
        log.write(start())
        for _ in range(max(1, size // len(block))):
            log.write(block)
        log.write(ending)


def run(options: Options) -> None:
    size = int(1e9 * options.scale)
    table = "# Collective test starting: all_reduce_perf\n1024 256 float sum -1 20.0 0.05 0.1 0 20.0 0.05 0.1 0\n"
    cases = [
        ("NCCL's calls", "advise", "calls", calls(), table),
        ("a training loop", "advise", "training", training(), ""),
        ("nccl-tests", "runs", "calls", calls(), table),
    ]
    print(f"Logs of {size / 1e6:.0f} MB", flush=True)
    for title, command, name, lines, ending in cases:
        path = options.folder / f"{name}-{size}.log"
        write_log(path, "".join(lines), size, ending)
        cost = median_cost(options.runs, BIN / "ringfire-cli", command, "--json", path)
        found = cost.json()["runs"] if command == "runs" else cost.json()["logs"]["hosts"]
        if not found:
            raise SystemExit(f"{command} found nothing in {path}")
        met = cost.seconds < MOST_SECONDS * options.scale and cost.megabytes < MOST_MEGABYTES
        print(f"  {command}, {title:<20}{cost.seconds:7.2f} s{cost.megabytes:7.0f} MB   {verdict(met)}", flush=True)
