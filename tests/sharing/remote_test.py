"""HOST:PATH through a real sshd. It runs under tests/support/with-cluster."""

import os
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from cli_case import CLI, DATA, CliCase

HOST_BIN = Path(os.environ["CLUSTER_BIN"])
TAR = shutil.which("tar", path=os.defpath)
# The session's own sshd is an ancestor of whatever runs in it.
DROP_CONNECTION = """
process=$$
until [ "$(cut -c 1-4 /proc/$process/comm)" = sshd ]; do process=$(sed -n 's/^PPid:\t//p' /proc/$process/status); done
kill -9 $process
"""


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    status = Path(f"/proc/{process}/stat")
    return status.exists() and status.read_text().rsplit(")", 1)[1].split()[0] != "Z"


class RemoteCase(CliCase):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache"
        os.environ["XDG_CACHE_HOME"] = str(self.cache)

    def install(self, name, script):
        """A program on the host, whose calls are counted."""
        program = HOST_BIN / name
        program.write_text(f"#!/bin/sh\necho >>'{self.folder}/{name}.calls'\n{script}\n")
        program.chmod(0o755)
        self.addCleanup(program.unlink, missing_ok=True)

    def calls(self, name):
        counted = self.folder / f"{name}.calls"
        return len(counted.read_text()) if counted.exists() else 0

    def copies(self):
        return [path for path in self.cache.rglob("*") if path.is_file()]


class Always:
    """Holds whether or not the host has Ringfire."""

    def test_the_answers_are_those_of_the_files(self):
        for source in (DATA / "gpu/fsdp2", DATA / "gpu/compiled/rank0.json.gz", DATA / "flight/skipped/pickle"):
            self.assertEqual(self.summary(f"node:{source}"), self.summary(source))
        self.assertIn("all_reduce", self.succeeds(CLI, "runs", f"node:{DATA}/runs/baseline.log").stdout)

    def test_only_a_change_is_fetched_again(self):
        job = self.write_job("traces", range(3))
        self.assertEqual(self.summary(f"node:{job}"), self.summary(f"node:{job}/"))
        self.assertEqual(self.calls(self.sender), 1)
        copies = len(self.copies())
        self.write_job("traces", [1], world=3, kernel_us=50)
        self.assertEqual(self.summary(f"node:{job}"), self.summary(job))
        self.assertEqual((self.calls(self.sender), len(self.copies())), (2, copies))

    def test_a_path_is_never_code(self):
        trap = self.folder / "ran"
        for name in (
            f"a b; touch {trap}",
            f"$(touch {trap})`touch {trap}`",
            'it\'s "new"\nline\\n',
            "-rf",
            "*",
            "\udcff",
        ):
            job = self.write_job(f"odd/{name}", range(2))
            renamed = next(job.iterdir()).rename(job / f"--checkpoint-action=exec={Path(name).name}.json")
            for path in (job, renamed):
                self.assertEqual(self.summary(f"node:{path}")["domains"], self.summary(path)["domains"], name)
        self.assertFalse(trap.exists())

    def test_a_lost_connection_is_never_a_part_of_a_job(self):
        real = CLI if self.sender == "ringfire-cli" else TAR
        job = shutil.copytree(DATA / "gpu/ddp-hook", self.folder / "traces")
        self.install(self.sender, f'"{real}" "$@" | head -c {self.bytes_before_loss}; sleep 1\n{DROP_CONNECTION}')
        self.refuses(f"node:{job}: the connection failed or was lost", "summary", f"node:{job}")
        self.install(self.sender, f'exec "{real}" "$@"')
        self.assertEqual(self.summary(f"node:{job}"), self.summary(job))


class PlainHostTest(RemoteCase, Always):
    sender = "tar"
    bytes_before_loss = 300_000

    def setUp(self):
        super().setUp()
        self.install("tar", f'exec {TAR} "$@"')

    def test_what_is_wrong_is_named(self):
        self.refuses("node:/absent: there is no such file or folder on the host", "summary", "node:/absent")
        self.refuses("Permission denied", "summary", "stranger@node:/tmp")
        self.refuses("-oProxyCommand=true:x: cannot be opened", "summary", "--", "-oProxyCommand=true:x")

    def test_a_local_file_wins(self):
        job = self.write_job("node:traces", range(2))
        self.assertEqual(self.summary("node:traces"), self.summary(job))
        self.assertEqual(self.copies(), [])

    def test_a_path_counts_from_the_home_folder(self):
        job = self.write_job("traces", range(2))
        way = os.path.relpath(job, self.succeeds("ssh", "node", "pwd").stdout.strip())
        for path in (way, f"~/{way}"):
            self.assertEqual(self.summary(f"node:{path}"), self.summary(job))

    def test_weights_stay_on_the_host(self):
        job = self.write_job("traces", range(2))
        (job / "model.safetensors").write_bytes(b"\0" * 1000)
        self.assertIn("model.safetensors: skipped", self.succeeds(CLI, "summary", f"node:{job}").stderr)
        self.assertEqual(len(self.copies()), 2)

    def test_an_older_ringfire_is_passed_over(self):
        self.install("ringfire-cli", "echo 'A subcommand is required' >&2; exit 2")
        job = self.write_job("traces", range(2))
        self.assertEqual(self.summary(f"node:{job}"), self.summary(job))


class PackingHostTest(RemoteCase, Always):
    sender = "ringfire-cli"
    bytes_before_loss = 20_000

    def setUp(self):
        super().setUp()
        self.install("ringfire-cli", f'exec "{CLI}" "$@"')

    def test_the_host_stops_when_the_user_does(self):
        endless = self.folder / "endless"
        os.mkfifo(endless)
        self.install("ringfire-cli", f'echo $$ >"{self.folder}/id"; exec "{CLI}" pack --progress -o - "{endless}"')
        job = self.write_job("traces", range(2))
        with subprocess.Popen([CLI, "summary", f"node:{job}"], start_new_session=True) as local:
            noted = self.folder / "id"
            wait_until(lambda: noted.exists() and noted.read_text())
            os.killpg(local.pid, signal.SIGINT)
        wait_until(lambda: not is_running(noted.read_text().strip()))
        self.assertEqual(self.copies(), [])


if __name__ == "__main__":
    unittest.main()
