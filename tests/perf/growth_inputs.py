"""Writes inputs that tempt a program to take time or memory out of proportion: growth_inputs.py CASE N FOLDER."""

import json
import random
import sys
from collections.abc import Callable
from pathlib import Path


class Trace:
    def __init__(self) -> None:
        self.events: list[dict[str, object]] = []
        self.link = 0

    def add(self, cat: str, name: str, ts: int, dur: int, args: dict[str, object], stream: int = 0) -> None:
        pid, tid = (0, stream) if stream else (1, 1)
        self.events.append(
            {"ph": "X", "cat": cat, "name": name, "pid": pid, "tid": tid, "ts": ts, "dur": dur, "args": args}
        )

    def step(self, number: int, ts: int, dur: int) -> None:
        self.add("user_annotation", f"ProfilerStep#{number}", ts, dur, {})

    def kernel(self, ts: int, name: str = "gemm", op: str = "aten::mm", dur: int = 5) -> None:
        self.link += 1
        self.add("cpu_op", op, ts, 8, {"External id": self.link})
        self.add("cuda_runtime", "cudaLaunchKernel", ts + 1, 2, {"correlation": self.link})
        self.add("kernel", name, ts + 4, dur, {"correlation": self.link, "device": 0, "stream": 7}, 7)

    def collective(
        self, ts: int, count: int, world: int, dur: int = 20, group: str = "0", uneven: bool = False
    ) -> None:
        self.link += 1
        args: dict[str, object] = {
            "External id": self.link,
            "Collective name": "all_to_allv" if uneven else "allreduce",
            "In msg nelems": count,
            "Out msg nelems": count,
            "Group size": world,
            "dtype": "Float",
            "Process Group Name": group,
            "Process Group Description": "pg",
            "Process Group Ranks": "[0, 1]" if world == 2 else "[]",
        }
        self.add("cpu_op", "c10d::alltoall_base_" if uneven else "c10d::allreduce_", ts, 9, {})
        self.add("cpu_op", "record_param_comms", ts + 1, 7, args)
        self.add("cuda_runtime", "cudaLaunchKernel", ts + 2, 2, {"correlation": self.link})
        name = "ncclDevKernel_SendRecv" if uneven else "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
        self.add("kernel", name, ts + 5, dur, {"correlation": self.link, "device": 0, "stream": 20, **args}, 20)

    def write(self, out: Path, rank: int = 0, world: int = 1, group_count: int = 0) -> None:
        info: dict[str, object] = {"backend": "nccl", "rank": rank, "world_size": world}
        if group_count:
            info["pg_config"] = [
                {"pg_name": str(i), "pg_desc": "pg", "backend_config": "cuda:nccl", "pg_size": 2, "ranks": [0, 1]}
                for i in range(group_count)
            ]
        events = ",\n".join(json.dumps(event) for event in self.events)
        (out / f"rank{rank}.json").write_text(f'{{"distributedInfo":{json.dumps(info)},"traceEvents":[\n{events}\n]}}')


def job(n: int, out: Path, own_kernels: int, is_slow: Callable[[int], bool]) -> None:
    for rank in range(n):
        trace = Trace()
        delay = 3000 if is_slow(rank) else 0
        for step in range(3):
            start = step * 10000
            trace.step(step, start, 9990)
            trace.kernel(start + 1, dur=5 + delay)
            trace.collective(start + 20 + delay, 1024, n, dur=3100 - delay)
            for i in range(own_kernels):
                trace.kernel(start + 4000 + i * 10, f"triton_{rank}_{i}", f"Torch-Compiled Region {rank}/{i}")
        trace.write(out, rank, n)


def rank_names(n: int, out: Path) -> None:
    """n ranks, each with 60 names of its own. Every eighth is slow."""
    job(n, out, 30, lambda rank: rank % 8 == 7)


def ranks(n: int, out: Path) -> None:
    """n ranks in one group. The last is slow."""
    job(n, out, 0, lambda rank: rank == n - 1)


def moe(n: int, out: Path) -> None:
    """n all-to-alls of random sizes on each of 8 ranks."""
    sizes = random.Random(1)
    for rank in range(8):
        trace = Trace()
        trace.step(1, 0, n * 40 + 100)
        for i in range(n):
            trace.collective(i * 40 + 12, sizes.randint(1 << 20, 1 << 24), 8, dur=20 + rank, uneven=True)
        trace.write(out, rank, 8)


def requests(n: int, out: Path) -> None:
    """10,000 ranges on one thread, of which n are in flight at once."""
    trace = Trace()
    for i in range(10000):
        trace.add("user_annotation", f"request {i}", i * 10, n * 10, {})
    trace.kernel(5)
    trace.write(out)


def groups(n: int, out: Path) -> None:
    """n process groups on 2 ranks."""
    for rank in range(2):
        trace = Trace()
        trace.step(1, 0, n * 40 + 100)
        for i in range(n):
            trace.kernel(i * 40 + 1)
            trace.collective(i * 40 + 12, 1024, 2, group=str(i))
        trace.write(out, rank, 2, n)


def depth(n: int, out: Path) -> None:
    """n frames in one stack, each with a kernel."""
    trace = Trace()
    for i in range(n):
        trace.add("python_function", f"m.py({i}): f{i}", 1 + i * 20, n * 40 - i * 21, {})
        trace.kernel(2 + i * 20)
    trace.write(out)


def rules(n: int, out: Path) -> None:
    """n rules that take turns among ten domains."""
    entries = (f'\n[[rule]]\nid = "r{i}"\ndomain = "D{i % 10}"\nname.contains = "f{i}x"\n' for i in range(n))
    (out / "rules.toml").write_text("format = 1\n" + "".join(entries))


def log(out: Path, world: int, row_count: int, messages: int) -> None:
    """In the layout of nccl-tests, with so many of NCCL's messages from each rank."""
    lines = ["# Collective test starting: all_reduce_perf"]
    lines += [
        f"#  Rank {r} Group 0 Pid {100 + r} on node{r // 8} device {r % 8} [0000:1b:00] H100" for r in range(world)
    ]
    lines += [
        f"[2026-01-01 00:00:00] x node{r // 8}:1:2 [0] NCCL INFO Channel {c}"
        for r in range(world)
        for c in range(messages)
    ]
    lines += ["# out-of-place in-place", "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong"]
    lines += [
        f"{i * 1024} {i * 256} float sum -1" + f" {20 + i / 100:.2f} 1.00 1.75 0" * 2 for i in range(1, row_count + 1)
    ]
    (out / "a.log").write_text("\n".join([*lines, "# Out of bounds values : 0 OK", ""]))


CASES: dict[str, Callable[[int, Path], None]] = {
    "rank-names": rank_names,
    "moe": moe,
    "rows": lambda n, out: log(out, 8, n, 0),
    "requests": requests,
    "ranks": ranks,
    "groups": groups,
    "rules": rules,
    "hosts": lambda n, out: log(out, n, 30, 5),
    "depth": depth,
}

if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in CASES:
        sys.exit(__doc__)
    folder = Path(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    CASES[sys.argv[1]](int(sys.argv[2]), folder)
