"""Each command says the same of a pack as of the files that were packed."""

import os
import re
import shutil
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cli_case import CLI, DATA, CliCase, run

DECLARING_RULES = DATA / "saved/rules-1-communication.toml"
COMMANDS = [
    ["summary", "--json"],
    ["summary", "--json", "--metric", "cpu-time", "--rules", "kernels", "--thread", "main thread"],
    ["summary", "--json", "--metric", "exposed-comm", "--rules", DECLARING_RULES],
    ["flame", "-o", "-"],
    ["collectives", "--json"],
    ["operators", "--json"],
    ["steps", "--json"],
    ["steps", "--json", "--step-frame", "aten::linear"],
    ["memory", "--json"],
    ["path", "--json"],
    ["advise", "--json"],
    ["plan", "-o", "-"],
    ["report", "-o", "-"],
    ["sql", "--csv", "SELECT name, shapes, sum(dur), sum(self_dur) FROM slice GROUP BY 1, 2"],
]
# A pack keeps no environment variables, which a finding may quote from a log.
ENVIRONMENT = re.compile(r' The environment sets .*?\.(?=[ "<])')


def captures_in(top):
    """Each file on its own, unless its folder holds the ranks of a job, and each folder."""
    for folder, subfolders, names in os.walk(top):
        files = sorted(name for name in names if not name.endswith((".py", ".md", ".sh")) and "expected" not in name)
        if files and not subfolders:
            yield Path(folder)
        if not any(name.startswith(("rank", "nccl_trace")) for name in files):
            yield from (Path(folder) / name for name in files)


def differing_commands(root, name, pack, *options):
    faults = []
    for command in COMMANDS:
        before = run(CLI, *command, *options, name, cwd=root)
        after = run(CLI, *command, *options, pack, cwd=root)
        same_output = ENVIRONMENT.sub("", before.stdout) == after.stdout.replace(f"{pack}/", "")
        if before.returncode != after.returncode or not same_output:
            faults.append(f"{root / name}: {' '.join(map(str, command))}")
    return faults


class RoundTripTest(CliCase):
    def differences(self, number, source):
        pack = self.folder / f"{number}.ringfire"
        root = source.parent if source.is_dir() else source.parents[1]
        name = str(source.relative_to(root))
        packing = run(CLI, "pack", name, "-o", pack, cwd=root)
        if packing.returncode != 0:
            opens = run(CLI, "advise", name, cwd=root).returncode == 0
            return [f"{source}: {packing.stderr}"] if opens or packing.returncode != 1 else []
        return differing_commands(root, name, pack)

    def check(self, *tops):
        sources = [source for top in tops for source in captures_in(top)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            faults = [fault for own in pool.map(self.differences, range(len(sources)), sources) for fault in own]
        self.assertEqual(faults, [])
        self.assertGreater(len(list(self.folder.iterdir())), len(sources) * 0.7)

    def test_own_captures(self):
        self.check(*(DATA / name for name in ("flight", "gpu", "logs", "py-spy", "quirks", "serving")))

    def test_corpus(self):
        corpus = Path(os.environ.get("RINGFIRE_CORPUS", "/nonexistent"))
        if not corpus.is_dir() and not os.environ.get("CI"):
            self.skipTest("RINGFIRE_CORPUS does not name the corpus folder")
        self.check(*(corpus / name for name in ("public", "recorded", "what-if", "meaning/right", "meaning/wrong")))

    def test_packs_of_the_first_format_open_whole(self):
        job = self.folder / "job"
        shutil.copytree(DATA / "gpu/nccl-graph", job / "nccl-graph")
        shutil.copytree(DATA / "flight/skipped/pickle", job / "pickle")
        shutil.copy(DATA / "quirks/protocol5-new-keys.pickle", job / "nccl-graph/rank0.pickle")
        shutil.copy(DATA / "quirks/truncated-mid-event.json", job)
        shutil.copy(DATA / "logs/watchdog-timeout.log", job)
        kept = DATA / "saved/pack-1.ringfire"
        self.assertIn("hold 4 captures", self.succeeds(CLI, "summary", kept).stderr)
        for capture in "1234":
            self.assertEqual(differing_commands(self.folder, "job", kept, "--capture", capture), [])
        self.assertEqual(differing_commands(DATA, "serving", DATA / "saved/pack-1-graphs.ringfire"), [])

    def test_sql_refuses_an_argument_that_was_left_out(self):
        self.succeeds(CLI, "pack", DATA / "gpu/fsdp2", "-o", "job.ringfire")
        query = "SELECT id, EXTRACT_ARG(arg_set_id, 'args.{}') AS value FROM slice WHERE value IS NOT NULL"
        # The record of a wait is no collective's.
        query += " AND EXTRACT_ARG(arg_set_id, 'args.Collective name') IS NOT 'wait'"
        for key in ("In msg nelems", "dtype", "grid"):
            wanted = self.succeeds(CLI, "sql", "--csv", query.format(key), DATA / "gpu/fsdp2").stdout
            self.assertEqual(wanted, self.succeeds(CLI, "sql", "--csv", query.format(key), "job.ringfire").stdout)
        self.refuses('does not keep the argument "correlation"', "sql", query.format("correlation"), "job.ringfire")

    def test_graphs_lend_their_stacks_before_or_after_packing(self):
        trace, graphs = DATA / "serving/rank0.json", DATA / "serving/capture_traces"
        wanted = self.succeeds(CLI, "flame", trace, "--graphs", graphs, "-o", "-").stdout
        self.assertNotEqual(wanted, self.succeeds(CLI, "flame", trace, "-o", "-").stdout)
        self.succeeds(CLI, "pack", trace, "--graphs", graphs, "-o", "with.ringfire")
        self.succeeds(CLI, "pack", trace, "-o", "without.ringfire")
        self.succeeds(CLI, "pack", graphs, "-o", "graphs.ringfire")
        for arguments in (["with.ringfire"], ["without.ringfire", "--graphs", "graphs.ringfire"]):
            self.assertEqual(wanted, self.succeeds(CLI, "flame", *arguments, "-o", "-").stdout)

    def test_a_pack_does_not_differ_from_its_source(self):
        source = DATA / "gpu/fsdp2"
        self.succeeds(CLI, "pack", source, "-o", "job.ringfire")
        wanted = self.succeeds(CLI, "diff", source, source, "--csv").stdout
        self.assertEqual(wanted, self.succeeds(CLI, "diff", source, "job.ringfire", "--csv").stdout)


if __name__ == "__main__":
    unittest.main()
