"""What the tests of packs and of other hosts share. RINGFIRE_CLI names the program."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

CLI = str(Path(os.environ["RINGFIRE_CLI"]).resolve())
DATA = Path(__file__).resolve().parents[1] / "data"


def run(*command, **options):
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, errors="surrogateescape", timeout=240, check=False, **options)


def without_files(document):
    """Files are named from their pack or their host, so only their last part is the same."""
    if isinstance(document, dict):
        return {key: Path(value).name if key == "file" else without_files(value) for key, value in document.items()}
    return [without_files(item) for item in document] if isinstance(document, list) else document


class CliCase(unittest.TestCase):
    maxDiff = 2000

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def succeeds(self, *command, **options):
        result = run(*command, cwd=self.folder, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result

    def refuses(self, words, *arguments):
        result = run(CLI, *arguments, cwd=self.folder)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn(words, result.stderr)
        self.assertEqual(result.stdout, "")

    def summary(self, *paths):
        return without_files(json.loads(self.succeeds(CLI, "summary", "--json", *paths).stdout))

    def write_job(self, folder, ranks, world=None, kernel_us=10):
        """Files are named as PyTorch names them, which does not tell their ranks."""
        path = self.folder / folder
        path.mkdir(parents=True, exist_ok=True)
        for rank in ranks:
            kernel = {"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "ts": 1, "dur": kernel_us + rank}
            trace = {"distributedInfo": {"rank": rank, "world_size": world or len(ranks)}, "traceEvents": [kernel]}
            (path / f"host_{7000 + rank}.pt.trace.json").write_text(json.dumps(trace))
        return path
