"""The traces that several cases time. Each is made once, and comes with the GPU time that it holds."""

import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import PYTHON, ROOT, Cost, Options, run_once


@dataclass
class Input:
    path: Path
    gpu_time: int

    def check(self, summary: Cost) -> None:
        if summary.json()["total"] != self.gpu_time:
            raise SystemExit(f"{self.path} has {summary.json()['total']} ns of GPU time, not {self.gpu_time}")


def seeds() -> dict[str, Path]:
    """The public traces on which the peers were measured, where the corpus is at hand; or else our own."""
    public = Path(os.environ.get("RINGFIRE_CORPUS", ROOT.parent / "shared/corpus")) / "public/kineto"
    if public.is_dir():
        return {"a100": public / "ddp_a100_collective_args.json.gz", "mi300": public / "ddp_mi300_rccl_stacks.json.gz"}
    return {name: ROOT / "tests/data/gpu" / name / "rank0.json.gz" for name in ("fsdp2", "ddp-hook")}


def made_once(path: Path, make: Callable[[], str]) -> Input:
    done = path.with_name(f"{path.name}.total")
    if not done.exists():
        done.write_text(make())
    return Input(path, int(done.read_text()))


def generate(script: str, *arguments: Path | int | str) -> str:
    return run_once(PYTHON, Path(__file__).with_name(script), *map(str, arguments)).output


def trace(options: Options, size: float, ending: str = ".json", seed: str | None = None) -> Input:
    """A seed repeated to `size` bytes. With the ending .quick.json.gz it never lies on the disk uncompressed."""
    name = seed or next(iter(seeds()))
    scaled = int(size * options.scale)
    path = options.folder / f"{name}-{scaled}{ending}"
    if ending in (".json", ".quick.json.gz"):
        return made_once(path, lambda: generate("repeat_trace.py", seeds()[name], path, scaled))

    def convert() -> str:
        plain = trace(options, size, seed=name)
        command = {".json.gz": ["gzip"], ".line.json": ["tr", "-d", "\n"]}[ending]
        with plain.path.open() as source, path.open("w") as out:
            subprocess.run(command, stdin=source, stdout=out, check=True)
        return str(plain.gpu_time)

    return made_once(path, convert)


def job(options: Options, ranks: int, size: float) -> tuple[Input, int]:
    """A folder of ranks of `size` bytes each, and how many they are: the scale applies to their number."""
    return copies_of(options, ranks, trace(Options(options.folder, options.runs, 1), size))


def copies_of(options: Options, ranks: int, one: Input) -> tuple[Input, int]:
    ranks = max(4, int(ranks * options.scale))
    folder = options.folder / f"{one.path.stem}-on-{ranks}"
    return made_once(folder, lambda: generate("repeat_ranks.py", one.path, one.gpu_time, folder, ranks)), ranks
