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
from torch.profiler import ProfilerActivity, _ExperimentalConfig, profile, record_function, schedule

WIDTH = 256
MIB = 1 << 20
ACTIVITIES = [ProfilerActivity.CPU, ProfilerActivity.CUDA]
NCCL_ON_ONE_GPU = {
    "NCCL_NET": "Socket",
    "NCCL_SOCKET_IFNAME": "lo",
    "NCCL_P2P_DISABLE": "1",
    "NCCL_SHM_DISABLE": "1",
    "NCCL_IB_DISABLE": "1",
    "NCCL_RAS_ENABLE": "0",
}


class Block(nn.Module):
    def __init__(self, width: int = WIDTH) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, -1, 64)).permute(2, 0, 3, 1, 4)
        x = x + nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2)
        return x + self.mlp(x)


def make_model() -> nn.Sequential:
    return nn.Sequential(nn.Embedding(1000, WIDTH), Block(), Block(), nn.Linear(WIDTH, 1000)).cuda()


def make_step(model: nn.Module, batch: tuple[int, int] = (16, 256)) -> Callable[[], float]:
    optimizer = torch.optim.AdamW(model.parameters())

    def train_step() -> float:
        tokens = torch.randint(1000, batch).cuda()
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
    for script in (__file__, sys.argv[0]):
        text = text.replace(str(Path(script).resolve().parent), "/home/user/train")
    text = text.replace(sys.prefix, "/opt/venv").replace(sysconfig.get_path("stdlib"), "/usr/lib/python3")
    text = re.sub(r"torchinductor_\w+/", "torchinductor_user/", text)
    return re.sub(r'("host_name":\s*")[^"]*', r"\1node0", text)


def write(path: Path, data: bytes, truth: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data, mtime=0))
    Path(f"{path}.truth").write_text(json.dumps(truth))


def export_trace(prof: profile, name: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        raw = Path(scratch, name)
        prof.export_chrome_trace(str(raw))
        return scrub(raw.read_text().replace(scratch, "/var/scratch"))


def save_trace(step: Callable[[], object], path: Path, active: int = 2, **options: Any) -> None:
    with profile(activities=ACTIVITIES, schedule=schedule(wait=1, warmup=1, active=active), **options) as prof:
        for _ in range(2 + active):
            step()
            torch.cuda.synchronize()
            prof.step()
    save_profile(prof, path)


def save_profile(prof: profile, path: Path) -> None:
    text = export_trace(prof, path.stem)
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


def make_fsdp2() -> nn.Module:
    model = make_model()
    for module in (model[1], model[2], model):
        fully_shard(module)
    return model


def fsdp2(out: Path, rank: int) -> None:
    save_trace(make_step(make_fsdp2()), out / f"rank{rank}.json.gz", record_shapes=True)


def fsdp2_full(out: Path, rank: int) -> None:
    """The batch is so large that compute outweighs even a socket's transfers."""
    step = make_step(make_fsdp2(), (256, 4096))
    step()
    save_trace(step, out / f"rank{rank}.json.gz", 3, record_shapes=True, with_stack=True)
    torch.cuda.memory._record_memory_history(stacks="python")
    torch.cuda.reset_peak_memory_stats()
    for number in range(4):
        with record_function(f"step {number}"):
            step()
    save_snapshot(out / f"rank{rank}.pickle.gz")


def save_with_sync_events(step: Callable[[], object], path: Path) -> None:
    save_trace(step, path, 3, experimental_config=_ExperimentalConfig(enable_cuda_sync_events=True))


def fsdp2_sync_events(out: Path, rank: int) -> None:
    save_with_sync_events(make_step(make_fsdp2(), (64, 2048)), out / f"rank{rank}.json.gz")


def make_step_on_streams() -> Callable[[], float]:
    """Uploads on one stream, two towers on two more, and a download on a fourth, with each way to wait."""
    towers = [nn.Sequential(Block(512), Block(512)).cuda().bfloat16() for _ in range(2)]
    optimizer = torch.optim.AdamW([weight for tower in towers for weight in tower.parameters()], fused=True)
    batch = torch.randn(64, 1024, 512, dtype=torch.bfloat16).pin_memory()
    features = torch.empty(64, 1024, 512, dtype=torch.bfloat16).pin_memory()
    main, upload, side, download = torch.cuda.current_stream(), *(torch.cuda.Stream() for _ in range(3))

    def train_step() -> float:
        with torch.cuda.stream(upload):
            x = batch.cuda(non_blocking=True)
        main.wait_stream(upload)
        side.wait_stream(upload)
        with torch.cuda.stream(side):
            right = towers[1](x[:16])
        left = towers[0](x)
        main.wait_stream(side)
        download.wait_stream(main)
        with torch.cuda.stream(download):
            features.copy_(left.detach(), non_blocking=True)
        downloaded = download.record_event()
        loss = left.square().mean() + right.square().mean()
        loss.backward()
        downloaded.synchronize()
        side.synchronize()
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    return train_step


def streams(out: Path, rank: int) -> None:
    step = make_step_on_streams()
    step()
    save_trace(step, out / "plain.json.gz", 3)
    save_with_sync_events(step, out / "sync-events.json.gz")


def cuda_graph(out: Path, rank: int) -> None:
    """The eager trace says which operator each kernel of the graph belongs to."""
    model = make_model().bfloat16()
    tokens = torch.randint(1000, (16, 256)).cuda()

    @torch.no_grad()
    def predict() -> torch.Tensor:
        return model(tokens).argmax(-1)

    save_trace(predict, out / "eager.json.gz", record_shapes=True, with_stack=True)
    graph = torch.cuda.CUDAGraph()
    with profile(activities=ACTIVITIES, record_shapes=True, with_stack=True) as prof, torch.cuda.graph(graph):
        predict()
    save_profile(prof, out / "capture.json.gz")
    save_trace(graph.replay, out / "replay.json.gz", with_stack=True)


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


def compiled_shapes(out: Path, rank: int) -> None:
    model = make_model()
    model.compile()
    save_trace(make_step(model, (128, 1024)), out / f"rank{rank}.json.gz", record_shapes=True)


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
    "fsdp2-full": (fsdp2_full, 2, {}),
    "fsdp2-sync-events": (fsdp2_sync_events, 2, {}),
    "streams": (streams, 1, {}),
    "cuda-graph": (cuda_graph, 1, {}),
    "nccl-graph": (nccl_graph, 2, {}),
    "compiled": (compiled, 1, {}),
    "compiled-shapes": (compiled_shapes, 1, {}),
    "compiled-counts": (compiled_shapes, 1, {"TORCHINDUCTOR_BENCHMARK_KERNEL": "1"}),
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


def run_job(out: Path, job: str) -> bool:
    _, world, extra = JOBS[job]
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | NCCL_ON_ONE_GPU | extra | {"STORE": f"{scratch}/store"}
        command = ["timeout", "150", sys.executable, str(Path(__file__).resolve()), str(out), job]
        ranks = [
            subprocess.Popen(command, env=env | {"RECORD_RANK": str(rank), "NCCL_HOSTID": f"host{rank}"})
            for rank in range(world)
        ]
        codes = [rank.wait() for rank in ranks]
    print(job, "exit codes:", codes, flush=True)
    return not any(codes)


def main(out: Path, jobs: list[str]) -> None:
    if "RECORD_RANK" in os.environ:
        run_rank(out, jobs[0], int(os.environ["RECORD_RANK"]))
        return
    failed = [job for job in jobs or JOBS if not run_job(out, job)]
    files = {}
    for truth in sorted(out.glob("*/*.truth")):
        files[str(truth.relative_to(out).with_suffix(""))] = json.loads(truth.read_text())
        truth.unlink()
    versions = {"torch": torch.__version__, "nccl": torch.cuda.nccl.version(), "gpu": torch.cuda.get_device_name()}
    (out / "expected.json").write_text(json.dumps(versions | {"files": files}, indent=1) + "\n")
    if failed:
        sys.exit(f"These jobs failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
