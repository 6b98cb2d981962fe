#!/usr/bin/env python3
"""Writes made-up logs in the layout of nccl-tests for the manual's pictures: made_up_sweeps.py FOLDER."""

import itertools
import random
import sys
from pathlib import Path


def log_of(hosts: list[str], micros_by_size: dict[int, float]) -> str:
    lines = ["# Collective test starting: all_reduce_perf"]
    lines += [f"#  Rank {rank} Group 0 Pid 1 on {host} device 0 [0x01] Made-up GPU" for rank, host in enumerate(hosts)]
    lines.append("# size count type redop root time algbw busbw #wrong")
    for size, micros in micros_by_size.items():
        speed = size / micros / 1000
        bus = speed * 2 * (len(hosts) - 1) / len(hosts)
        lines.append(f"{size} {size // 4} float sum -1 {micros:.1f} {speed:.2f} {bus:.2f} 0")
    if micros_by_size:
        lines.append("# Out of bounds values : 0 OK")
    return "\n".join(lines) + "\n"


def write_pairs(folder: Path) -> None:
    folder.mkdir(parents=True)
    noise = random.Random(1)
    for pair in itertools.combinations(range(1, 17), 2):
        share = 0.5 if 11 in pair else 0.2 if pair == (3, 7) else 1
        micros = {} if pair == (5, 14) else {2**30: 23_000 / share * noise.uniform(1, 1.08)}
        hosts = [f"node{number:02}" for number in pair]
        (folder / f"{'_'.join(hosts)}.log").write_text(log_of(hosts, micros))


def write_choices(folder: Path) -> None:
    folder.mkdir(parents=True)
    # The latency in microseconds, and the bandwidth in GB/s.
    choices = {
        "tree_ll": (18, 6),
        "tree_ll128": (30, 17),
        "tree_simple": (70, 19),
        "ring_ll": (40, 9),
        "ring_ll128": (60, 24),
        "ring_simple": (130, 26),
    }
    hosts = [f"node{number}" for number in range(8)]
    sizes = [2**power for power in range(12, 29)]
    times = {name: {size: start + size / speed / 1000 for size in sizes} for name, (start, speed) in choices.items()}
    times["default"] = {size: times["tree_ll" if size <= 2**19 else "ring_simple"][size] for size in sizes}
    for name, micros in times.items():
        (folder / f"{name}.log").write_text(log_of(hosts, micros))


if __name__ == "__main__":
    write_pairs(Path(sys.argv[1]) / "pairs")
    write_choices(Path(sys.argv[1]) / "choices")
