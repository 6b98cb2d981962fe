"""Runs the commands in the manual, and follows its links.

Each page gets a scratch folder with the bundled examples and with stand-ins for the reader's files.

- In a `console` block, each line that starts with "$ " is run. The lines after it must appear in its output, in that
  order. "..." stands for anything left out, and the amount of white space does not matter.
- In a `sh` block, each line that calls one of our programs must be accepted.
- A `toml` block whose first line is "# NAME.toml" is saved under that name.
- The window runs offscreen. The benchmark checks its flags and measures nothing. A line for a launcher or for another
  host is not run, and its flags are looked up in --help.
"""

import argparse
import functools
import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
PROGRAMS = ("ringfire", "ringfire-cli", "ringfire-bench")
LAUNCHERS = ("srun", "mpirun", "mpiexec", "torchrun", "ssh")
STAND_INS = {
    "traces": "gpu/ddp-hook",
    "before": "gpu/ddp-hook",
    "after": "gpu/fsdp2",
    "serving-traces": "serving",
    "snapshots": "gpu/ddp-hook-snapshot",
    "dumps": "flight/skipped-live/pickle",
    "job.log": "logs/watchdog-timeout.log",
    "run.json": "runs/h100-two-ranks.json",
    "nccl-tests.log": "runs/baseline.log",
    "team.toml": "saved/rules-1-changes.toml",
}
MAN_PAGES = {"cli.md": "ringfire-cli", "benchmark.md": "ringfire-bench"}
DONE, CHECK_DID_NOT_HOLD, BROKEN_PIPE = 0, 3, 141
REMOTE_PATH = re.compile(r"([\w.-]+@)?[\w.-]+:\S*")
FLAG = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")
LINK = re.compile(r"\]\(([^()\s]+)(?:\s+\"[^\"]*\")?\)")


class Fault(Exception):
    pass


@dataclass
class Block:
    language: str
    lines: list[tuple[int, str]] = field(default_factory=list)


@dataclass
class Command:
    line: int
    text: str
    expected: list[tuple[int, str]] = field(default_factory=list)


@functools.cache
def parse(page):
    """Returns a page's numbered lines of prose, and its fenced blocks."""
    prose, blocks = [], []
    fence = None
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        if fence and line.strip() == fence[2]:
            fence = None
        elif fence:
            blocks[-1].lines.append((number, line.removeprefix(fence[1])))
        elif fence := re.fullmatch(r"(\s*)(```+)(\w*)\s*", line):
            blocks.append(Block(fence[3]))
        else:
            prose.append((number, line))
    return prose, blocks


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    seen = Counter()
    for _, line in parse(page)[0]:
        if heading := re.fullmatch(r"#+ +(.*?) *", line):
            slug = re.sub(r"[^\w\- ]", "", LINK.sub("", heading[1]).lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def broken_links(page):
    manual = next((folder for folder in page.parents if folder.name == "docs"), None)
    for number, line in parse(page)[0]:
        for link in LINK.findall(re.sub(r"`[^`]*`", "", line)):
            if re.match(r"[a-z]+:", link):
                continue
            path, _, anchor = unquote(link).partition("#")
            target = (page.parent / path).resolve() if path else page
            if not target.exists():
                yield number, f"{link} does not exist"
            elif manual and not target.is_relative_to(manual):
                yield number, f"{link} leaves docs, which is installed alone"
            elif anchor and target.suffix == ".md" and anchor not in anchors(target):
                yield number, f"{link} names no heading"


def commands(block):
    prompt = "$ " if block.language == "console" else ""
    found = []
    for number, line in block.lines:
        if found and found[-1].text.endswith("\\"):
            found[-1].text = found[-1].text[:-1] + line
        elif line.startswith(prompt):
            found.append(Command(number, line.removeprefix(prompt)))
        elif found and line.strip() not in ("", "..."):
            found[-1].expected.append((number, line))
    return found


def first_missing(expected, output):
    """The first of the numbered lines that does not appear in the output after those before it."""
    output = re.sub(r"[^\S\n]+", " ", output)
    position = 0
    for number, line in expected:
        pieces = " ".join(line.split()).split("...")
        pattern = ".*?".join(re.escape(piece.strip()) for piece in pieces)
        start = r"(?<!\S)" if pieces[0] else ""
        end = r"(?!\S)" if pieces[-1] else ""
        match = re.compile(start + pattern + end).search(output, position)
        if not match:
            return number, line
        position = match.end()
    return None


def place_of_run_file(words):
    """Where the benchmark's words name the run file. -o may name a reduction instead."""
    named = (i + 1 for i, word in enumerate(words[:-1]) if word in ("-o", "--output"))
    return next((i for i in named if words[i].endswith(".json")), None)


def is_assignment(word):
    return re.match(r"[A-Za-z_]\w*=", word)


class Shell:
    """Runs commands in one folder, with none of the user's settings and none of a launcher's variables."""

    def __init__(self, programs, folder):
        self.programs = programs
        self.folder = folder
        self.status = DONE
        self.environment = {name: value for name, value in os.environ.items() if re.match(r"LD_|QT_|\w+SAN_", name)}
        self.environment |= {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder / ".home"),
            "XDG_CONFIG_HOME": str(folder / ".home/config"),
            "LC_ALL": "C.UTF-8",
            "QT_QPA_PLATFORM": "offscreen",
        }

    def run(self, line):
        """The status is that of a pipeline's first command, and `$?` is that of the line before."""
        script = f"(exit {self.status})\n{line}\nexit ${{PIPESTATUS[0]}}"
        try:
            result = subprocess.run(
                ["bash", "-c", script],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=300,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Fault("it did not end") from None
        self.status = result.returncode
        return result

    def expect(self, line, statuses=(DONE,)):
        result = self.run(line)
        if result.returncode not in statuses:
            raise Fault(f"exit status {result.returncode}: {result.stderr.strip()}")
        return result

    def look_up_flags(self, words):
        subcommand = words[1 : 3 if words[1:2] == ["rules"] else 2] if words[0] == "ringfire-cli" else []
        usage = self.expect(shlex.join([words[0], *subcommand, "--help"])).stdout
        if subcommand and f"ringfire-cli {' '.join(subcommand)} [OPTIONS]" not in usage:
            raise Fault(f"ringfire-cli has no command {' '.join(subcommand)}")
        for word in words:
            if (flag := FLAG.match(word)) and flag[0] not in FLAG.findall(usage):
                raise Fault(f"{words[0]} has no flag {flag[0]}")

    def try_benchmark(self, variables, words):
        """The benchmark checks all its flags, then its run file, and only then starts ranks. So one that cannot write
        its run file has accepted the rest, and measures nothing."""
        place = place_of_run_file(words)
        others = words if place is None else words[: place - 1] + words[place + 1 :]
        unwritable = "no-such-folder/run.json"
        result = self.run(shlex.join(["env", *variables, *others, "-o", unwritable]))
        if result.returncode != 1 or unwritable not in result.stderr:
            raise Fault(f"exit status {result.returncode}: {result.stderr.strip()}")

    def stand_in_for_run(self, name, flags):
        """Gives later commands a recorded sweep in place of the file that the benchmark would have written."""
        forces = "--algo" in flags or "--proto" in flags
        stand_in = "sweeps/choices" if forces else "sweeps/pairs" if "--split" in flags else "run.json"
        path = self.folder / name
        if path.parent == self.folder and not path.exists():
            path.symlink_to(stand_in)

    def check(self, command, is_example):
        """Returns how the command was checked, or None if it is not ours."""
        if not is_example and not re.search(r"(^|\s)ringfire(-cli|-bench)?(\s|$)", command.text.split("#")[0]):
            return None
        lexer = shlex.shlex(command.text, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            words = list(lexer)
        except ValueError as error:
            raise Fault(f"it is not one whole command: {error}") from None
        first = next((i for i, word in enumerate(words) if not is_assignment(word)), 0)
        variables, words = words[:first], words[first:]
        start = next((i for i, word in enumerate(words) if word in PROGRAMS), len(words))
        end = next((i for i in range(start, len(words)) if words[i][:1] in tuple("|&;<>")), len(words))
        ours = words[start:end]
        is_launched = words[0] in LAUNCHERS
        if not (is_example or words[0] in PROGRAMS or (is_launched and ours)):
            return None
        if ours[:1] == ["ringfire-bench"] and (place := place_of_run_file(ours)):
            self.stand_in_for_run(ours[place], ours)
        if ours and not (self.programs / ours[0]).exists():
            return f"SKIPPED, since {ours[0]} is not built"
        is_remote = ours[1:2] != ["explain"] and any(REMOTE_PATH.fullmatch(word) and "::" not in word for word in ours)
        is_query = {"--probe", "--help", "--version"} & set(ours)
        if is_launched or is_remote:
            how = "for a launcher or another host, with only their flags looked up"
            if ours:
                self.look_up_flags(ours)
        elif ours[:1] == ["ringfire-bench"] and not is_query:
            how = "of the benchmark, accepted without measuring"
            self.try_benchmark(variables, ours)
        elif ours[:1] == ["ringfire"] and not is_query:
            how = "of the window, run offscreen"
            self.expect(shlex.join(["env", *variables, *ours, "--screenshot", ".window.png", "--size", "900x600"]))
        else:
            self.run_and_compare(command)
            return "run"
        if command.expected:
            raise Fault("its output cannot be checked. Quote that in a text block")
        return how

    def run_and_compare(self, command):
        # An example may show a refusal, and then quotes it.
        refusals = (1, 2) if command.expected else ()
        result = self.expect(command.text, (DONE, CHECK_DID_NOT_HOLD, BROKEN_PIPE, *refusals))
        # A terminal shows warnings before or after the results.
        outputs = (result.stderr + result.stdout, result.stdout + result.stderr)
        missing = [first_missing(command.expected, output) for output in outputs]
        if all(missing):
            number, line = max(missing)
            raise Fault(f"its output lacks line {number}, or has it earlier: {line.strip()}")


def unnamed_flags(page, shell):
    """A man page must name each long flag of its program, and of all that program's commands."""
    named = set(FLAG.findall(page.read_text(encoding="utf-8")))
    program = MAN_PAGES.get(page.name)
    pending = [program] if program and (shell.programs / program).exists() else []
    while pending:
        command = pending.pop()
        usage, _, subcommands = shell.expect(f"{command} --help").stdout.partition("\nSubcommands:\n")
        pending += [f"{command} {name}" for name in re.findall(r"^  (\w+)  ", subcommands, re.MULTILINE)]
        for flag in re.findall(r"^  (?:-\w,)?(--[\w-]+)", usage, re.MULTILINE):
            if flag not in named:
                yield 1, f"the page does not name {flag} of {command}"


def prepare(programs, folder):
    """Fills a folder with the examples and the stand-ins."""
    shutil.copytree(programs.parent / "share/ringfire/example", folder)
    for name, source in STAND_INS.items():
        copy = shutil.copytree if (DATA / source).is_dir() else shutil.copy
        copy(DATA / source, folder / name)
    snapshot = DATA / "gpu/leak-oom-snapshot/rank0.pickle.gz"
    (folder / "rank0.pickle").write_bytes(gzip.decompress(snapshot.read_bytes()))
    # Times from a shared GPU get no verdict, and a reader's run has a GPU for each rank.
    run = json.loads((folder / "run.json").read_text())
    run["plan"]["share_gpus"] = False
    (folder / "run.json").write_text(json.dumps(run))
    shell = Shell(programs, folder)
    shell.expect("ringfire-cli plan traces -o plan.json")
    shell.expect("ringfire-cli pack traces -o job.ringfire")


def check_page(page, programs, template):
    """Returns the page's faults, each with its line, and how many commands were checked in each way."""
    faults = list(broken_links(page))
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        shell = Shell(programs, shutil.copytree(template, Path(scratch) / "example"))
        faults += unnamed_flags(page, shell)
        for block in parse(page)[1]:
            text = "".join(line + "\n" for _, line in block.lines)
            if block.language == "toml" and (name := re.match(r"# ([\w.-]+\.toml)\n", text)):
                (shell.folder / name[1]).write_text(text, encoding="utf-8")
            for command in commands(block) if block.language in ("sh", "console") else []:
                try:
                    if how := shell.check(command, is_example=block.language == "console"):
                        counts[how] += 1
                except Fault as fault:
                    faults.append((command.line, f"{command.text}\n    {fault}"))
    return sorted(faults), counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, metavar="BIN_FOLDER", help="the folder that holds ringfire-cli")
    parser.add_argument("pages", type=Path, nargs="*", metavar="PAGE", help="by default the README and all of docs")
    options = parser.parse_args()
    programs = options.programs.resolve()
    pages = [page.resolve() for page in options.pages] or [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    for path in (programs / "ringfire-cli", *pages):
        if not path.is_file():
            parser.error(f"{path} does not exist")

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        template = Path(scratch) / "example"
        prepare(programs, template)
        results = list(pool.map(lambda page: check_page(page, programs, template), pages))
    for page, (faults, _) in zip(pages, results, strict=True):
        for line, fault in faults:
            print(f"{os.path.relpath(page)}:{line}: {fault}")
    for how, count in sum((counts for _, counts in results), Counter()).most_common():
        print(f"Commands {how}: {count}")
    fault_count = sum(len(faults) for faults, _ in results)
    print(f"Pages: {len(pages)}. Faults: {fault_count}.")
    return 1 if fault_count else 0


if __name__ == "__main__":
    sys.exit(main())
