"""Packing under real launchers. It runs under tests/support/with-cluster."""

import os
import shutil
import unittest

from cli_case import CLI, CliCase, run

SRUN = ["srun", "--quiet", "--nodes", "4"]


class PartsTest(CliCase):
    def parts(self):
        return {path.name: path.stat().st_mtime_ns for path in (self.folder / "job").iterdir()}

    def test_parts_open_as_one_job(self):
        job = self.write_job("traces", range(10))
        self.succeeds(*SRUN, CLI, "pack", "traces", "-o", "job")
        self.assertEqual(len(self.parts()), 4)
        self.assertEqual(self.summary("job"), self.summary(job))
        self.assertEqual(self.summary(*(self.folder / "job").iterdir()), self.summary(job))
        self.succeeds(CLI, "pack", "job", "-o", "one.ringfire")
        self.assertEqual(self.summary("one.ringfire"), self.summary(job))

    def test_a_task_dies_and_only_its_share_is_done_again(self):
        job = self.write_job("traces", range(8))
        dying = 'test "$SLURM_PROCID" != 2 || kill -9 $$; exec "$0" pack traces -o job'
        self.assertNotEqual(run(*SRUN, "--kill-on-bad-exit=0", "sh", "-c", dying, CLI, cwd=self.folder).returncode, 0)
        notes = self.succeeds(CLI, "summary", "job").stderr
        self.assertIn("6 of 8, without ranks 2 and 6", notes)
        self.assertIn("no part holds traces/host_7002.pt.trace.json and traces/host_7006.pt.trace.json", notes)
        before = self.parts()

        again = self.succeeds("srun", "--quiet", "--ntasks", "3", CLI, "pack", "traces", "-o", "job")
        self.assertEqual(again.stdout.count("packed 1 file"), 2, again.stdout)
        self.assertLess(before.items(), self.parts().items())
        self.assertEqual(self.summary("job"), self.summary(job))
        done = self.succeeds(*SRUN, CLI, "pack", "traces", "-o", "job")
        self.assertEqual(done.stdout.count("had nothing to pack"), 4)

    def test_another_job_does_not_mix_with_old_parts(self):
        self.write_job("traces", range(4))
        self.succeeds(*SRUN, CLI, "pack", "traces", "-o", "job")
        before = self.parts()
        self.write_job("traces", range(4), kernel_us=2000)
        self.refuses("which has changed since. Delete that part", "pack", "traces", "-o", "job")
        self.assertEqual(self.parts(), before)

    def test_a_damaged_part_is_named(self):
        self.write_job("traces", range(4))
        self.succeeds(*SRUN, CLI, "pack", "traces", "-o", "job")
        part = next((self.folder / "job").glob("part-00001-*"))
        part.write_bytes(part.read_bytes()[:5000])
        notes = self.succeeds(CLI, "summary", "job").stderr
        self.assertIn(f"{part.name}: not opened: the pack is damaged", notes)
        self.assertIn("without rank 1", notes)

    def test_each_node_packs_its_own_disk(self):
        whole = self.write_job("traces", range(12))
        for node in range(4):
            disk = self.write_job(f"n{node + 1}/traces", range(3 * node, 3 * node + 3), world=12)
            if node > 1:  # containers give their processes the same names
                for number, path in enumerate(sorted(disk.iterdir())):
                    path.rename(disk / f"pod_{number + 70000}.json")
        local = 'test "$SLURMD_NODENAME" != "$1" && exec "$0" pack --local "$SLURMD_NODENAME/traces" -o job'
        run(*SRUN, "--ntasks", "6", "--kill-on-bad-exit=0", "sh", "-c", local, CLI, "n2", cwd=self.folder)
        notes = self.succeeds(CLI, "summary", "job").stderr
        self.assertIn("only 3 of 4 nodes", notes)
        self.assertIn("without ranks 3 to 5", notes)
        self.succeeds(*SRUN, "sh", "-c", local, CLI, "none")
        self.assertEqual(self.summary("job")["domains"], self.summary(whole)["domains"])
        self.assertEqual(self.succeeds(CLI, "summary", "job").stderr, "")

    def test_mpirun(self):
        job = self.write_job("traces", range(5))
        mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "oob_tcp_if_include", "lo"]
        self.succeeds(*mpirun, "-n", "3", CLI, "pack", "traces", "-o", "job")
        self.assertEqual(len(self.parts()), 3)
        self.assertEqual(self.summary("job"), self.summary(job))

    def test_torchrun(self):
        torchrun = shutil.which("torchrun")
        if not torchrun and not os.environ.get("CI"):
            self.skipTest("there is no torchrun")
        job = self.write_job("traces", range(5))
        # Debian's torchrun fails on its own default for these.
        streams = ["--redirects", "1", "--tee", "1", "--log_dir", "logs"]
        self.succeeds(torchrun, *streams, "--nproc_per_node", "2", "--no_python", CLI, "pack", "traces", "-o", "job")
        self.assertEqual(len(self.parts()), 2)
        self.assertEqual(self.summary("job"), self.summary(job))


if __name__ == "__main__":
    unittest.main()
