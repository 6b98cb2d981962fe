"""A Gloo job in which rank 2 never gets its batch. record.sh dumps its stacks."""

import os
import time
from pathlib import Path

import torch
import torch.distributed as dist


def load_batch(step):
    while dist.get_rank() == 2 and step == 3:
        time.sleep(1)
    return torch.ones(1024)


def train():
    for step in range(5):
        batch = load_batch(step)
        dist.all_reduce(batch)


dist.init_process_group("gloo")
Path(f"pid{dist.get_rank()}").write_text(str(os.getpid()))
train()
