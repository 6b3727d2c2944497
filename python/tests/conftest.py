import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def sample():
    return ROOT / "examples/models/sample.glb"


@pytest.fixture(scope="session")
def command():
    """The `rastrum` command that RASTRUM_COMMAND names, or else one that cargo builds."""
    if "RASTRUM_COMMAND" in os.environ:
        return os.environ["RASTRUM_COMMAND"]
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    return ROOT / "target/release/rastrum"


@pytest.fixture
def run_python(tmp_path):
    """Runs a script in a new interpreter, where a hang is a failure, and returns what it printed."""

    def run(script, *arguments):
        (tmp_path / "script.py").write_text(script, "utf-8")
        words = [sys.executable, "-W", "error", tmp_path / "script.py", *arguments]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
