"""Makes a job of copies of one trace, and prints its GPU time in ns. Usage: repeat_ranks.py TRACE GPU_NS FOLDER RANKS

A file is two gzip members: a header of its own, and the events, which are compressed only once. The last rank is
late: its collectives take no time, and those of the others twice as long, as if they had been waiting for it.
"""

import gzip
import re
import sys
from decimal import Decimal
from pathlib import Path

COLLECTIVE = re.compile(r'("cat": "kernel", "name": "[nr]ccl[^"]*",[^{}]*"dur": )([\d.]+)')


def main(trace: Path, gpu_time: int, folder: Path, ranks: int) -> None:
    text = trace.read_text()
    members = list(range(ranks))
    text = re.sub(r'("(?:world_size|pg_size|Group size)": )\d+', rf"\g<1>{ranks}", text)
    text = re.sub(r'("Process Group Ranks": )"[^"]*"', rf'\1"[0, 1, 2, ..., {ranks - 1}]"', text)
    opening = text.index('"traceEvents"')
    header = re.sub(r'("ranks": )\[[^]]*\]', rf"\g<1>{members}", text[:opening])
    usual = gzip.compress(COLLECTIVE.sub(lambda m: f"{m[1]}{2 * Decimal(m[2])}", text[opening:]).encode(), 6)
    late = gzip.compress(COLLECTIVE.sub(r"\g<1>0", text[opening:]).encode(), 6)
    folder.mkdir(exist_ok=True)
    for rank in members:
        own = gzip.compress(re.sub(r'("rank": )\d+', rf"\g<1>{rank}", header).encode())
        (folder / f"rank{rank}.json.gz").write_bytes(own + (late if rank == ranks - 1 else usual))
    collectives = sum(int(Decimal(match[2]) * 1000) for match in COLLECTIVE.finditer(text))
    print(ranks * gpu_time + (ranks - 2) * collectives)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
