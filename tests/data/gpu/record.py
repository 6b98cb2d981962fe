"""Record the GPU captures in this folder. Usage: record.py OUTDIR [JOB...]

Two NCCL ranks share one GPU. NCCL allows that when each rank claims a host of its own and they talk
through a loopback socket, so the collectives are real but their times say nothing about a real link.
"""

import gzip
import json
import os
import pickle
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import fp16_compress_hook
from torch.distributed.fsdp import fully_shard
from torch.nn.parallel import DistributedDataParallel
from torch.profiler import ProfilerActivity, profile, record_function, schedule

WIDTH = 256
MIB = 1 << 20
NCCL_ON_ONE_GPU = {
    "NCCL_NET": "Socket",
    "NCCL_SOCKET_IFNAME": "lo",
    "NCCL_P2P_DISABLE": "1",
    "NCCL_SHM_DISABLE": "1",
    "NCCL_IB_DISABLE": "1",
    "NCCL_RAS_ENABLE": "0",
}


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, 4, -1)).permute(2, 0, 3, 1, 4)
        x = x + nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2)
        return x + self.mlp(x)


def make_model() -> nn.Sequential:
    return nn.Sequential(nn.Embedding(1000, WIDTH), Block(), Block(), nn.Linear(WIDTH, 1000)).cuda()


def make_step(model: nn.Module) -> Callable[[], float]:
    optimizer = torch.optim.AdamW(model.parameters())

    def train_step() -> float:
        tokens = torch.randint(1000, (16, 256)).cuda()
        with torch.autocast("cuda", torch.bfloat16):
            loss = nn.functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten())
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    return train_step


def scrub(text: str) -> str:
    """Replace the recording machine's paths and name with neutral ones."""
    text = text.replace(str(Path(__file__).resolve().parent), "/home/user/train")
    text = text.replace(sys.prefix, "/opt/venv").replace(sysconfig.get_path("stdlib"), "/usr/lib/python3")
    text = re.sub(r"torchinductor_\w+/", "torchinductor_user/", text)
    return re.sub(r'("host_name":\s*")[^"]*', r"\1node0", text)


def write(path: Path, data: bytes, truth: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data, mtime=0))
    Path(f"{path}.truth").write_text(json.dumps(truth))


def save_trace(step: Callable[[], object], path: Path, **options: bool) -> None:
    activities = [ProfilerActivity.CPU, ProfilerActivity.CUDA]
    with profile(activities=activities, schedule=schedule(wait=1, warmup=1, active=2), **options) as prof:
        for _ in range(4):
            step()
            torch.cuda.synchronize()
            prof.step()
    with tempfile.TemporaryDirectory() as scratch:
        raw = Path(scratch, path.stem)
        prof.export_chrome_trace(str(raw))
        text = scrub(raw.read_text().replace(scratch, "/var/scratch"))
    events = json.loads(text, parse_float=Decimal)["traceEvents"]
    work = [e for e in events if e.get("cat") in ("kernel", "gpu_memcpy", "gpu_memset")]
    nccl = [e for e in work if "nccl" in e["name"]]
    truth = {
        "gpu_events": len(work),
        "gpu_time_ns": int(sum(e["dur"] for e in work) * 1000),
        "nccl_kernels": len(nccl),
        "nccl_time_ns": int(sum(e["dur"] for e in nccl) * 1000),
    }
    write(path, text.encode(), truth)


def save_snapshot(path: Path) -> None:
    snapshot = torch.cuda.memory._snapshot()
    owners = [block for segment in snapshot["segments"] for block in segment["blocks"]]
    owners += snapshot["segments"] + [event for events in snapshot["device_traces"] for event in events]
    for frame in {id(frame): frame for owner in owners for frame in owner.get("frames", [])}.values():
        frame["filename"] = scrub(frame["filename"])
    stats = torch.cuda.memory_stats()
    truth = {
        "requested_peak_bytes": stats["requested_bytes.all.peak"],
        "reserved_peak_bytes": stats["reserved_bytes.all.peak"],
        "ooms": stats["num_ooms"],
    }
    write(path, pickle.dumps(snapshot), truth)


def make_ddp() -> nn.Module:
    model = DistributedDataParallel(make_model(), bucket_cap_mb=2)
    model.register_comm_hook(None, fp16_compress_hook)
    return model


def ddp_hook(out: Path, rank: int) -> None:
    save_trace(make_step(make_ddp()), out / f"rank{rank}.json.gz", record_shapes=True, with_stack=True)


def ddp_hook_snapshot(out: Path, rank: int) -> None:
    torch.cuda.memory._record_memory_history(stacks="all")
    step = make_step(make_ddp())
    for number in range(3):
        with record_function(f"step {number}"):
            step()
    save_snapshot(out / f"rank{rank}.pickle.gz")


def fsdp2(out: Path, rank: int) -> None:
    model = make_model()
    for module in (model[1], model[2], model):
        fully_shard(module)
    save_trace(make_step(model), out / f"rank{rank}.json.gz", record_shapes=True)


def nccl_graph(out: Path, rank: int) -> None:
    x = torch.ones(WIDTH, WIDTH, device="cuda")
    gathered = torch.empty(2 * WIDTH, WIDTH, device="cuda")

    def layer() -> None:
        y = torch.relu(x @ x)
        dist.all_reduce(y)
        dist.all_gather_into_tensor(gathered, y)

    layer()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        layer()
    save_trace(graph.replay, out / f"rank{rank}.json.gz", with_stack=True)
    graph.reset()  # a communicator cannot be destroyed before its graphs


def compiled(out: Path, rank: int) -> None:
    model = make_model()
    model.compile()
    save_trace(make_step(model), out / f"rank{rank}.json.gz", profile_memory=True)


def leak_oom_snapshot(out: Path, rank: int) -> None:
    """Keep 24 MiB more after each step until the allocator's 512 MiB run out."""
    torch.cuda.set_per_process_memory_fraction(512 * MIB / torch.cuda.mem_get_info()[1])
    torch.cuda.memory._record_memory_history(stacks="python")
    step = make_step(make_model())
    kept: list[torch.Tensor] = []
    try:
        for number in range(50):
            with record_function(f"step {number}"):
                step()
                kept.append(torch.empty(24 * MIB, dtype=torch.uint8, device="cuda"))
    except torch.OutOfMemoryError:
        save_snapshot(out / f"rank{rank}.pickle.gz")


JOBS: dict[str, tuple[Callable[[Path, int], None], int, dict[str, str]]] = {
    "ddp-hook": (ddp_hook, 2, {}),
    "ddp-hook-snapshot": (ddp_hook_snapshot, 2, {}),
    "fsdp2": (fsdp2, 2, {}),
    "nccl-graph": (nccl_graph, 2, {}),
    "compiled": (compiled, 1, {}),
    "leak-oom-snapshot": (leak_oom_snapshot, 1, {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True"}),
}


def run_rank(out: Path, job: str, rank: int) -> None:
    record, world, _ = JOBS[job]
    torch.manual_seed(0)
    if world > 1:
        dist.init_process_group("nccl", f"file://{os.environ['STORE']}", timedelta(seconds=60), world, rank)
    record(out / job, rank)
    if world > 1:
        dist.destroy_process_group()


def run_job(out: Path, job: str) -> None:
    _, world, extra = JOBS[job]
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | NCCL_ON_ONE_GPU | extra | {"STORE": f"{scratch}/store"}
        command = ["timeout", "150", sys.executable, str(Path(__file__).resolve()), str(out), job]
        ranks = [
            subprocess.Popen(command, env=env | {"RECORD_RANK": str(rank), "NCCL_HOSTID": f"host{rank}"})
            for rank in range(world)
        ]
        print(job, "exit codes:", [rank.wait() for rank in ranks], flush=True)


def main(out: Path, jobs: list[str]) -> None:
    if "RECORD_RANK" in os.environ:
        run_rank(out, jobs[0], int(os.environ["RECORD_RANK"]))
        return
    for job in jobs or JOBS:
        run_job(out, job)
    files = {}
    for truth in sorted(out.glob("*/*.truth")):
        files[str(truth.relative_to(out).with_suffix(""))] = json.loads(truth.read_text())
        truth.unlink()
    versions = {"torch": torch.__version__, "nccl": torch.cuda.nccl.version(), "gpu": torch.cuda.get_device_name()}
    (out / "expected.json").write_text(json.dumps(versions | {"files": files}, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
