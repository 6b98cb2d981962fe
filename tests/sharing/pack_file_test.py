"""What becomes of packs that are damaged, newer or in the way, and what a pack must not hold."""

import json
import random
import shutil
import sqlite3
import subprocess
import unittest

from cli_case import CLI, DATA, CliCase, run


class PackFileTest(CliCase):
    def setUp(self):
        super().setUp()
        self.pack = self.folder / "job.ringfire"
        self.succeeds(CLI, "pack", DATA / "gpu/nccl-graph", "-o", self.pack)

    def test_damage_is_an_error_or_does_no_harm(self):
        whole = self.pack.read_bytes()
        wanted = self.succeeds(CLI, "advise", "--json", self.pack).stdout
        chance = random.Random(1)
        refused = 0
        for place in [0, 63, 69, *chance.sample(range(len(whole)), 150)]:
            self.pack.write_bytes(
                whole[:place] + bytes([whole[place] ^ (1 << chance.randrange(8))]) + whole[place + 1 :]
            )
            result = run(CLI, "advise", "--json", self.pack)
            if result.returncode == 0:
                self.assertEqual(result.stdout, wanted, place)
            else:
                self.assertEqual(result.returncode, 1, place)
                self.assertRegex(result.stderr, r"^\S*job.ringfire: (the pack is damaged|this pack has format)")
                refused += 1
        self.assertGreater(refused, 50)

    def test_a_cut_pack_is_refused(self):
        whole = self.pack.read_bytes()
        for size in (20, 90, 4096, len(whole) // 2, len(whole) - 4096):
            self.pack.write_bytes(whole[:size])
            self.refuses("job.ringfire: the pack is damaged or cut short", "advise", self.pack)

    def test_a_newer_pack_is_refused(self):
        with sqlite3.connect(self.pack) as database:
            database.execute("PRAGMA user_version = 2")
        self.refuses("has format 2, and this Ringfire reads only up to 1", "summary", self.pack)

    def test_it_opens_from_a_pipe_an_archive_and_another_name(self):
        wanted = self.summary(self.pack)
        piped = self.succeeds("sh", "-c", '"$0" pack "$1" -o - | "$0" summary --json -', CLI, DATA / "gpu/nccl-graph")
        self.assertEqual(json.loads(piped.stdout)["domains"], wanted["domains"])
        self.succeeds("tar", "czf", "mail.tgz", "job.ringfire")
        self.assertEqual(self.summary("mail.tgz"), wanted)
        self.assertEqual(self.summary(self.pack.rename(self.folder / "attachment")), wanted)

    def test_only_a_pack_is_replaced_and_only_by_a_whole_one(self):
        view = shutil.copy(DATA / "saved/view-1.ringfire", self.folder)
        self.refuses("it holds a saved view", "pack", DATA / "gpu/fsdp2", "-o", view)
        self.refuses("it holds a pack", "plan", DATA / "gpu/fsdp2", "-o", self.pack)
        before = self.pack.read_bytes()
        self.refuses("absent.json: cannot be opened", "pack", DATA / "gpu/fsdp2", "absent.json", "-o", self.pack)
        self.refuses("recorded runs of a benchmark", "pack", DATA / "runs", "-o", self.pack)
        self.assertEqual(self.pack.read_bytes(), before)
        self.succeeds(CLI, "pack", DATA / "gpu/fsdp2", "-o", self.pack)
        self.assertEqual(self.summary(self.pack), self.summary(DATA / "gpu/fsdp2"))
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["job.ringfire", "view-1.ringfire"])

    def test_two_packs_of_one_folder_are_told_apart(self):
        for name, kernel_us in (("before.ringfire", 10), ("after.ringfire", 20)):
            self.succeeds(CLI, "pack", self.write_job("traces", range(2), kernel_us=kernel_us), "-o", name)
        both = ["before.ringfire", "after.ringfire"]
        for text in (self.succeeds(CLI, "summary", *both).stderr, self.succeeds(CLI, "diff", *both).stdout):
            self.assertRegex(text, r"(?s)traces in before.ringfire.*traces in after.ringfire")

    def test_parts_are_read_alike(self):
        job = DATA / "gpu/fsdp2"
        self.refuses('no thread has a frame named "absent"', "pack", job, "--step-frame", "absent", "-o", self.pack)
        self.succeeds(CLI, "pack", job, "-o", "parts/")
        self.refuses("it was packed without --step-frame", "pack", job, "--step-frame", "aten::mm", "-o", "parts/")

    def test_more_parts_than_open_files_are_refused(self):
        for rank in range(12):
            self.succeeds(CLI, "pack", self.write_job("traces", [rank], world=12), "-o", "parts/")
        result = run("sh", "-c", 'ulimit -n 12; exec "$0" summary parts', CLI, cwd=self.folder)
        self.assertEqual(result.returncode, 1)
        self.assertIn("may open only 12 files", result.stderr)

    def test_an_interrupted_export_leaves_nothing(self):
        with subprocess.Popen([CLI, "sql", DATA / "gpu/ddp-hook", "-o", "job.sqlite"], cwd=self.folder) as export:
            while export.poll() is None and not list(self.folder.glob(".ringfire-*")):
                pass
            export.terminate()
        self.assertEqual(list(self.folder.glob(".ringfire-*")), [])

    def test_a_pack_among_its_own_files_is_not_packed_again(self):
        job = self.write_job("traces", range(2))
        for _ in range(2):
            self.assertIn("Packed 2 files", self.succeeds(CLI, "pack", job, "-o", job / "all.ringfire").stdout)


if __name__ == "__main__":
    unittest.main()
