"""Set each predicted step beside the measured one. Usage: predictions.py RINGFIRE_CLI FOLDER

FOLDER holds what faults.py recorded, at any depth. This needs neither a GPU nor PyTorch.
"""

import json
import subprocess
import sys
from pathlib import Path

KINDS = {
    "slow-loader": "data-loading",
    "item": "host-sync",
    "tiny-kernels": "launch-bound",
    "looped-optimizer": "launch-bound",
    "pageable-copy": "pageable-copy",
    "odd-vocabulary": "slow-operator",
    "recomputation": "recomputation",
    "empty-cache": "allocator",
}
TRACES = {"faulty.json.gz": "traced_ms", "faulty-stacks.json.gz": "with_stacks_ms"}


def row_of(cli: str, trace: Path) -> list[str]:
    advice = json.loads(subprocess.check_output([cli, "advise", trace, "--json"]))
    measured = json.loads((trace.parent / "measured.json").read_text())
    kind = KINDS[trace.parent.name]
    gains = [finding["gain_ns"] for finding in advice["findings"] if finding["kind"] == kind]
    predicted = (advice["step_ns"] - sum(gains)) / 1e6
    faulty, fixed = (measured[name][TRACES[trace.name]] for name in ("faulty", "fixed"))
    return [
        ", ".join(finding["kind"] for finding in advice["findings"]) or "none",
        f"{advice['step_ns'] / 1e6:.1f}",
        f"{predicted:.1f}" + ("" if advice["reliable"] else ", not reliable"),
        f"{fixed:.1f}",
        f"{(predicted - fixed) / faulty:+.1%}",
        f"{measured['faulty']['unprofiled_ms']:.1f} to {measured['fixed']['unprofiled_ms']:.1f}",
    ]


def main(cli: str, folder: Path) -> None:
    print("| Trace | Findings | Step, ms | Predicted | Measured | Miss, of a step | Without the profiler |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for trace in sorted(folder.rglob("faulty*.json.gz")):
        print("|", " | ".join([str(trace.relative_to(folder)), *row_of(cli, trace)]), "|")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
