"""Repeats the history of a snapshot, and prints the bytes allocated. Usage: repeat_snapshot.py SEED OUT EVENTS

Each repeat comes later than the last, and starts by freeing what that one left. The oldest events are then cut
off, as PyTorch's ring buffer does. As in its dumps, frames are shared, but every captured stack is a new list.
"""

import gzip
import pickle
import sys
from pathlib import Path
from typing import Any

Event = dict[str, Any]


def with_cleanup(history: list[Event]) -> list[Event]:
    """The history without its segment events, followed by a free of each allocation that outlives it."""
    blocks = [event for event in history if event["action"] in ("alloc", "free_requested", "free_completed")]
    last = {event["addr"]: event for event in blocks}
    return blocks + [
        event | {"action": action, "time_us": history[-1]["time_us"]}
        for event in last.values()
        if event["action"] == "alloc"
        for action in ("free_requested", "free_completed")
    ]


def later(events: list[Event], microseconds: int) -> list[Event]:
    stacks = {id(event["frames"]): list(event["frames"]) for event in events}
    return [
        event
        | {
            "time_us": event["time_us"] + microseconds,
            "frames": stacks[id(event["frames"])],
            "compile_context": "".join(event["compile_context"]),
        }
        for event in events
    ]


def main(seed: Path, out: Path, count: int) -> None:
    snapshot = pickle.loads(gzip.decompress(seed.read_bytes()))
    history = snapshot["device_traces"][0]
    length = history[-1]["time_us"] - history[0]["time_us"] + 1
    repeat = with_cleanup(history)
    repeats = count // len(repeat) + 1
    events = [event for number in range(-repeats, 0) for event in later(repeat, number * length)]
    events = snapshot["device_traces"][0] = (events + history)[-count:]
    with out.open("wb") as file:
        pickle.dump(snapshot, file, protocol=4)
    print(sum(event["size"] for event in events if event["action"] == "alloc"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
