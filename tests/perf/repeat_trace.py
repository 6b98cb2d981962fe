"""Repeats a trace until it has some size, and prints its GPU time in ns. Usage: repeat_trace.py SEED OUT BYTES

Each repeat keeps the seed's text and layout, with later times and fresh ids. The file is written in two
passes, as the profiler does: what PyTorch recorded, and then what the device runtime did. An OUT that ends
in .gz is compressed on the way.
"""

import gzip
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

GPU_WORK = {"kernel", "gpu_memcpy", "gpu_memset"}
SECOND_PASS = GPU_WORK | {"cuda_runtime", "cuda_driver", "ac2g", "gpu_user_annotation", "cuda_sync"}
CHANGING = re.compile(r'("(?:ts|id|correlation|External id|Python id|Python parent id)": ?|ProfilerStep#)([1-9]\d*)')


def events_of(text: str, start: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each event with the text that leads up to it."""
    decoder = json.JSONDecoder(parse_float=Decimal)
    lead = re.compile(r"[\s,]*")
    while (match := lead.match(text, start)) and text[match.end()] == "{":
        event, end = decoder.raw_decode(text, match.end())
        yield text[start:end], event
        start = end


@contextmanager
def writing(out: Path) -> Iterator[IO[bytes]]:
    with out.open("wb") as file:
        if out.suffix != ".gz":
            yield file
            return
        with subprocess.Popen([shutil.which("igzip") or "gzip", "-1c"], stdin=subprocess.PIPE, stdout=file) as packer:
            assert packer.stdin
            yield packer.stdin
        if packer.returncode != 0:
            raise SystemExit(f"{out} could not be written")


def main(seed: Path, out: Path, size: int) -> None:
    text = gzip.decompress(seed.read_bytes()).decode()
    opening = text.index("[", text.index('"traceEvents"')) + 1
    events = list(events_of(text, opening))
    closing = opening + sum(len(written) for written, _ in events)
    timed = [event for _, event in events if event["ph"] == "X"]
    span = int(max(event["ts"] + event["dur"] for event in timed) - min(event["ts"] for event in timed)) + 1000
    repeats = max(1, round(size / len(text) / 1.01))

    passes = ["", ""]
    for written, event in events[1:]:
        if event["ph"] != "M":
            passes[event.get("cat") in SECOND_PASS] += written
    numbers = [match for part in passes for match in CHANGING.finditer(part)]
    ids = [int(match[2]) for match in numbers if not match[1].startswith(('"ts', "Profiler"))]
    steps = {'"ts': span, "Pro": 10}
    id_step = max(ids) - min(ids) + 1

    with writing(out) as file:
        file.write((text[:opening] + events[0][0]).encode())
        for part in passes:
            pieces = CHANGING.split(part.replace("%", "%%"))
            slots = [(int(pieces[at]), steps.get(pieces[at - 1][:3], id_step)) for at in range(2, len(pieces), 3)]
            pieces[2::3] = ["%d"] * len(slots)
            form = "".join(pieces).encode()
            for repeat in range(repeats):
                file.write(form % tuple([first + repeat * step for first, step in slots]))
        file.write(("".join(written for written, event in events[1:] if event["ph"] == "M") + text[closing:]).encode())
    print(repeats * sum(int(event["dur"] * 1000) for event in timed if event.get("cat") in GPU_WORK))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
