"""Record a transformer with one planted fault, and with that fault fixed. Usage: faults.py OUTDIR MODEL FAULT

No step ends with a sync unless that is its fault, so the CPU runs ahead of the GPU as it does in a real job.
The times in measured.json are worked out here, without Ringfire.
"""

import gzip
import itertools
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import nn
from torch.profiler import profile, schedule
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader, Dataset

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "data/gpu"))
from record import ACTIVITIES, Block, export_trace  # noqa: E402

PROFILED_STEPS = 5
TIMED_STEPS = 40


@dataclass(frozen=True)
class Job:
    width: int
    layers: int
    batch: int
    length: int
    read_seconds: float  # of one sample
    vocabulary: int = 50304
    workers: int = 0  # of the loader
    loads: bool = False
    logs_norms: bool = False
    reads_norms: bool = False
    has_features: bool = False
    pins_features: bool = True
    graphs: bool = False
    fuses_optimizer: bool = True
    recomputes: bool = False
    empties_cache: bool = False


MODELS = {
    "wide": Job(width=1024, layers=4, batch=8, length=1024, read_seconds=0.004),
    "deep": Job(width=768, layers=8, batch=24, length=512, read_seconds=0.002),
}
# What the faulty job has, and what the fix then changes.
FAULTS = {
    "slow-loader": ({"loads": True}, {"workers": 6}),
    "item": ({"logs_norms": True, "reads_norms": True}, {"reads_norms": False}),
    "tiny-kernels": ({"batch": 1, "length": 128}, {"graphs": True}),
    "looped-optimizer": ({"batch": 2, "fuses_optimizer": False}, {"fuses_optimizer": True}),
    "pageable-copy": ({"has_features": True, "pins_features": False}, {"pins_features": True}),
    "odd-vocabulary": ({"vocabulary": 50257}, {"vocabulary": 50304}),
    "recomputation": ({"recomputes": True}, {"recomputes": False}),
    "empty-cache": ({"empties_cache": True}, {"empties_cache": False}),
}


class Texts(Dataset):
    def __init__(self, job: Job) -> None:
        self.job = job

    def __len__(self) -> int:
        return 1 << 20

    def __getitem__(self, index: int) -> torch.Tensor:
        time.sleep(self.job.read_seconds)
        return torch.randint(self.job.vocabulary, (self.job.length,))


class Transformer(nn.Module):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.recomputes = job.recomputes
        self.embedding = nn.Embedding(job.vocabulary, job.width)
        self.blocks = nn.ModuleList(Block(job.width) for _ in range(job.layers))
        self.head = nn.Linear(job.width, job.vocabulary, bias=False)

    def forward(self, tokens: torch.Tensor, features: torch.Tensor | None) -> torch.Tensor:
        x = self.embedding(tokens)
        if features is not None:
            x = x + features
        for block in self.blocks:
            x = checkpoint(block, x, use_reentrant=False) if self.recomputes else block(x)
        return self.head(x)


def batches_of(job: Job) -> Iterator[torch.Tensor]:
    if job.loads:
        return iter(DataLoader(Texts(job), job.batch, num_workers=job.workers, pin_memory=True))
    return itertools.repeat(torch.randint(job.vocabulary, (job.batch, job.length)).cuda())


def as_graph(step: Callable[[], None]) -> Callable[[], None]:
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        step()
    graph.step = step  # the graph reads the tensors that the step holds
    return graph.replay


def make_step(job: Job) -> Callable[[], None]:
    model = Transformer(job).cuda()
    options = {"fused": True, "capturable": job.graphs} if job.fuses_optimizer else {"foreach": False}
    optimizer = torch.optim.AdamW(model.parameters(), **options)
    batches = batches_of(job)
    features = torch.randn(job.batch, job.length, job.width) if job.has_features else None
    if job.has_features and job.pins_features:
        features = features.pin_memory()

    def log_norms() -> list[torch.Tensor | float]:
        norms = (weight.grad.norm() for weight in model.parameters())
        return [norm.item() if job.reads_norms else norm for norm in norms]

    def train_step() -> None:
        tokens = next(batches).cuda(non_blocking=True)
        uploaded = features.cuda(non_blocking=job.pins_features) if job.has_features else None
        with torch.autocast("cuda", torch.bfloat16):
            loss = nn.functional.cross_entropy(model(tokens, uploaded).flatten(0, 1), tokens.flatten())
        loss.backward()
        if job.logs_norms:
            log_norms()
        optimizer.step()
        optimizer.zero_grad()
        if job.empties_cache:
            torch.cuda.empty_cache()

    return as_graph(train_step) if job.graphs else train_step


def median_period(ends: list[float]) -> float:
    return statistics.median(later - earlier for earlier, later in itertools.pairwise(ends))


def unprofiled_ms(step: Callable[[], None]) -> float:
    ends = [torch.cuda.Event(enable_timing=True) for _ in range(TIMED_STEPS)]
    for _ in range(20):  # also drains what a loader has fetched ahead
        step()
    for end in ends:
        step()
        end.record()
    torch.cuda.synchronize()
    return median_period([ends[0].elapsed_time(end) for end in ends])


def traced_ms(trace: str) -> float:
    """The median time from the end of one step's GPU work to the end of the next one's."""
    events = json.loads(trace)["traceEvents"]
    calls = [e for e in events if e.get("cat") in ("cuda_runtime", "cuda_driver")]
    launched = {call["args"]["correlation"]: call["ts"] for call in calls}
    kernels = [e for e in events if e.get("cat") == "kernel" and e["args"]["correlation"] in launched]
    ends = [
        max(k["ts"] + k["dur"] for k in kernels if 0 <= launched[k["args"]["correlation"]] - step["ts"] <= step["dur"])
        for step in events
        if step.get("cat") == "user_annotation" and step["name"].startswith("ProfilerStep#")
    ]
    return median_period(sorted(ends)) / 1000


def save_trace(step: Callable[[], None], path: Path, with_stack: bool) -> float:
    plan = schedule(wait=0, warmup=2, active=PROFILED_STEPS, repeat=1)
    with profile(activities=ACTIVITIES, schedule=plan, record_shapes=True, with_stack=with_stack) as prof:
        for _ in range(2 + PROFILED_STEPS):
            step()
            prof.step()
    trace = export_trace(prof, path.stem)
    path.write_bytes(gzip.compress(trace.encode(), mtime=0))
    return traced_ms(trace)


def main(out: Path, model: str, fault: str) -> None:
    torch.manual_seed(0)
    planted, fix = FAULTS[fault]
    faulty = replace(MODELS[model], **planted)
    steps = {"faulty": make_step(faulty), "fixed": make_step(replace(faulty, **fix))}
    # Once the profiler has run, launches stay slower, so both are timed before either is traced.
    measured = {name: {"unprofiled_ms": unprofiled_ms(step)} for name, step in steps.items()}
    out.mkdir(parents=True, exist_ok=True)
    for name, step in steps.items():
        measured[name]["traced_ms"] = save_trace(step, out / f"{name}.json.gz", with_stack=False)
        measured[name]["with_stacks_ms"] = save_trace(step, out / f"{name}-stacks.json.gz", with_stack=True)
    (out / "measured.json").write_text(json.dumps(measured, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
